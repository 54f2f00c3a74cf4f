package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/examples/airline"
	"github.com/lakecopilot/lakecopilot/examples/shop"
	"github.com/lakecopilot/lakecopilot/internal/questionset"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline"
	"github.com/lakecopilot/lakecopilot/lakehouse/profile"
)

// A questionSet is one file of questions with its database.
type questionSet struct {
	name     string // of the directory, which the files of one database share
	group    string // "curated" with a catalog.yml, and otherwise "drafted"
	fold     int
	database *questionset.Database
	examples []*example
}

// generators write the data of the examples, whose directories hold none.
var generators = map[string]func(ctx context.Context, directory string) error{
	"shop": func(ctx context.Context, directory string) error {
		_, err := shop.Build(ctx, directory, shop.Options{}, pipeline.Options{})
		return err
	},
	"airline": func(_ context.Context, directory string) error { return airline.Generate(directory) },
}

// loadSets opens a directory's tables, and reads each of its YAML files but the catalog and the pipeline as questions.
func loadSets(ctx context.Context, directory, scratch, today string, fold int) ([]*questionSet, error) {
	root, name := directory, filepath.Base(directory)
	tables, _ := filepath.Glob(filepath.Join(directory, "*.[cp][sa][vr]*")) // the pattern is valid
	if generate := generators[name]; generate != nil && tables == nil {
		var err error
		if root, err = os.MkdirTemp(scratch, name); err == nil {
			err = generate(ctx, root)
		}
		if err != nil {
			return nil, err
		}
	}
	lake, err := lakehouse.Open(ctx, lakehouse.Options{Roots: []string{root}})
	if err != nil {
		return nil, err
	}
	group := "curated"
	cat, err := catalog.Load(filepath.Join(root, "catalog.yml"))
	if errors.Is(err, fs.ErrNotExist) {
		group = "drafted"
		cat, err = draftCatalog(ctx, lake)
	}
	if err != nil {
		return nil, err
	}
	paths, _ := filepath.Glob(filepath.Join(directory, "*.yml")) // the pattern is valid
	slices.Reverse(paths)                                        // questions.yml lends its day to conversations.yml
	var sets []*questionSet
	for _, path := range paths {
		file, err := questionset.Load(path)
		if base := filepath.Base(path); base == "catalog.yml" || base == "pipeline.yml" {
			continue
		} else if err != nil {
			return nil, err
		}
		today = cmp.Or(file.Today, today)
		file.Today = today
		set := &questionSet{name: name, group: group, fold: fold}
		if set.database, err = questionset.NewDatabase(lake, cat, file); err != nil {
			return nil, err
		}
		set.addExamples(ctx, file)
		sets = append(sets, set)
	}
	return sets, nil
}

func (set *questionSet) addExamples(ctx context.Context, file *questionset.File) {
	for _, question := range file.Questions {
		if !strings.Contains(question.String(), *filterText) {
			continue
		}
		expected, err := set.database.ComputeExpected(ctx, question)
		if err != nil {
			log.Printf("%s: skipping %q: %.100v", set.name, question, err)
			continue
		}
		e := &example{set: set, question: question, expected: expected, grades: map[string]grade{}}
		if count := len(set.examples); count > 0 && len(question.Earlier) > 0 &&
			set.examples[count-1].question.Text == question.Earlier[len(question.Earlier)-1] {
			e.previous = set.examples[count-1]
		}
		set.examples = append(set.examples, e)
	}
}

// draftCatalog returns the catalog that lhc init drafts, without its marks of personal data.
func draftCatalog(ctx context.Context, lake *lakehouse.Lake) (*catalog.Catalog, error) {
	draft, err := profile.Draft(ctx, lake, profile.Options{})
	if err != nil {
		return nil, err
	}
	for _, table := range draft.Catalog.Tables {
		for i := range table.Columns {
			table.Columns[i].PII = false
		}
	}
	text, err := draft.YAML()
	if err != nil {
		return nil, err
	}
	return catalog.Parse(text)
}
