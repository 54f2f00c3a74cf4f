// Command train fits the weights of the question parser.
//
//	go run ./train -output FILE DIRECTORY...
//
// Each directory holds the tables of one database and YAML files of questions. Without a catalog.yml, the catalog is
// drafted. The trainer parses each question, runs the best readings, and fits the ranker to those whose rows are
// correct. It then fits the confidence on predictions cross-validated by database.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lakecopilot/lakecopilot/internal/ranker"
)

// priorsText holds the initial weights, without which the first parse would find few correct readings.
//
//go:embed priors.tsv
var priorsText string

var (
	outputPath = flag.String("output", "",
		"file for the fitted weights; without it, the initial weights are only scored")
	initialPath   = flag.String("initial", "", "weights for the first parse, in place of the priors")
	reportPath    = flag.String("report", "", "file for each question's grade and derivations")
	filterText    = flag.String("match", "", "use only the questions that contain this text")
	roundCount    = flag.Int("rounds", 4, "number of times to parse and fit")
	minConfidence = flag.Float64("threshold", 0.85, "confidence from which the fitted model answers")
	defaultToday  = flag.String("today", "2025-06-18", "day for the files of questions that name none")
)

func main() {
	flag.Parse()
	debug.SetGCPercent(300)
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "train")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var sets []*questionSet
	var examples []*example
	var databaseNames []string // directories of one name share a fold
	for _, directory := range flag.Args() {
		if !slices.Contains(databaseNames, filepath.Base(directory)) {
			databaseNames = append(databaseNames, filepath.Base(directory))
		}
		fold := slices.Index(databaseNames, filepath.Base(directory)) % foldCount
		loaded, err := loadSets(ctx, directory, scratch, *defaultToday, fold)
		if err != nil {
			return fmt.Errorf("%s: %w", directory, err)
		}
		for _, set := range loaded {
			sets, examples = append(sets, set), append(examples, set.examples...)
		}
	}
	priors, model, names, err := loadModels()
	if err != nil {
		return err
	}
	var index *featureIndex
	for round := range *roundCount {
		if err := decodeAll(ctx, sets, model, names); err != nil {
			return err
		}
		predictions := predictAll(examples, model, names)
		if *outputPath == "" {
			return report("measured", predictions, model.Threshold)
		}
		printScores(fmt.Sprintf("round %d", round+1), predictions, model.Threshold)
		index = newFeatureIndex(examples, priors)
		for _, e := range examples {
			e.contests = index.buildContests(e)
		}
		model = &ranker.Model{Ranking: fitRanking(examples, index, priors)}
	}
	return writeModel(examples, model.Ranking, index, priors, names)
}

// writeModel fits the confidence of a ranking, writes both to the output file, and reports cross-validated scores.
func writeModel(
	examples []*example, ranking ranker.Weights, index *featureIndex, priors ranker.Weights,
	names map[ranker.Feature]string,
) error {
	known := groupPredictions(predictAll(examples, &ranker.Model{Ranking: ranking}, names))["curated"]
	predictions := crossValidate(examples, known, index, priors, names)
	model := fitConfidence(predictions, known, index, names)
	model.Ranking, model.Threshold = ranking, *minConfidence
	if err := os.WriteFile(*outputPath, []byte(model.Format(names)), 0o644); err != nil {
		return err
	}
	return report("cross-validated", predictions, model.Threshold)
}

func loadModels() (priors ranker.Weights, initial *ranker.Model, names map[ranker.Feature]string, err error) {
	if initial, err = ranker.ParseModel(priorsText); err != nil {
		return nil, nil, nil, err
	}
	priors, names = initial.Ranking, map[ranker.Feature]string{}
	for line := range strings.Lines(priorsText) {
		name, _, _ := strings.Cut(line, "\t")
		names[ranker.HashFeature(name)] = name
	}
	if *initialPath != "" {
		text, err := os.ReadFile(*initialPath)
		if err != nil {
			return nil, nil, nil, err
		}
		if initial, err = ranker.ParseModel(string(text)); err != nil {
			return nil, nil, nil, err
		}
		for feature, weight := range priors {
			if _, isFitted := initial.Ranking[feature]; !isFitted && *outputPath != "" {
				initial.Ranking[feature] = weight
			}
		}
	}
	return priors, initial, names, nil
}

func decodeAll(ctx context.Context, sets []*questionSet, model *ranker.Model, names map[ranker.Feature]string) error {
	var group errgroup.Group
	var mutex sync.Mutex
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, set := range sets {
		group.Go(func() error {
			setNames := map[ranker.Feature]string{}
			for _, e := range set.examples {
				if err := e.decode(ctx, model, setNames); err != nil {
					return err
				}
			}
			mutex.Lock()
			defer mutex.Unlock()
			maps.Copy(names, setNames)
			return nil
		})
	}
	return group.Wait()
}

func predictAll(examples []*example, model *ranker.Model, names map[ranker.Feature]string) (predictions []*prediction) {
	for _, e := range examples {
		p := predict(e, model.Ranking, names)
		p.confidence, predictions = model.EstimateConfidence(p.evidence), append(predictions, p)
	}
	return predictions
}

func groupPredictions(predictions []*prediction) map[string][]*prediction {
	groups := map[string][]*prediction{}
	for _, p := range predictions {
		groups[p.set.group] = append(groups[p.set.group], p)
	}
	return groups
}

func printScores(title string, predictions []*prediction, threshold float64) {
	groups := groupPredictions(predictions)
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		var answerableCount, reachableCount float64
		for _, p := range groups[name] {
			if p.question.IsAnswerable() {
				answerableCount++
			}
			if p.hasCorrectCandidate() {
				reachableCount++
			}
		}
		first, _ := measure(groups[name], 0)
		line := fmt.Sprintf("%s, %s: %.0f questions, correct in beam %.1f%%, first %.1f%%;", title, name,
			answerableCount, 100*reachableCount/answerableCount, 100*first)
		for _, level := range []float64{0.8, 0.85, 0.9, threshold} {
			if coverage, precision := measure(groups[name], level); threshold > 0 {
				line += fmt.Sprintf(" at %.2f coverage %.1f%% precision %.1f%%;", level, 100*coverage, 100*precision)
			}
		}
		log.Print(line)
	}
}

func report(title string, predictions []*prediction, threshold float64) error {
	printScores(title, predictions, threshold)
	if *reportPath == "" {
		return nil
	}
	var text strings.Builder
	for _, p := range predictions {
		outcome := "declined"
		switch isAnswered := p.isAnswerable && p.confidence >= threshold; {
		case isAnswered && p.isCorrect:
			outcome = "correct"
		case isAnswered:
			outcome = "wrong"
		case !p.question.IsAnswerable():
			outcome = "expectedly-declined"
		case p.isCorrect:
			outcome = "unsure"
		}
		fmt.Fprintf(&text, "%s %.2f %s %s\n", outcome, p.confidence, p.set.group, p.formatReport(p.readings))
	}
	return os.WriteFile(*reportPath, []byte(text.String()), 0o644)
}
