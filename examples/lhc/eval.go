package main

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lakecopilot/lakecopilot/agent/eval"
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/examples/internal/app"
	"github.com/lakecopilot/lakecopilot/examples/internal/app/models"
	"github.com/lakecopilot/lakecopilot/examples/shop"
)

func init() { commands = append(commands, evalCommand) }

type evalFlags struct {
	app.Flags
	model             models.Flags
	models            []string
	splits            []string
	threshold         eval.Threshold
	baselines, asJSON bool
}

func evalCommand() *cobra.Command {
	var flags evalFlags
	command := &cobra.Command{
		Use:     "eval [FILE]",
		Short:   "Score a question set; with no file, the demo's",
		Example: "  lhc eval --split test\n  lhc eval --root lake questions.yml --need 0.9",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			set, err := flags.load(args)
			if err != nil {
				return err
			}
			flags.Today = cmp.Or(flags.Today, set.Today)
			return flags.RunE(func(command *cobra.Command, a *app.App, _ []string) error { return flags.run(command, a, set) })(command, args)
		},
	}
	set := command.Flags()
	flags.Register(set)
	allowWholeResults(set)
	set.StringSliceVar(&flags.splits, "split", nil, "dev or test (default: both)")
	set.Float64Var(&flags.threshold.Accuracy, "need", 0.95, "fail under this `share` of right replies, from 0 to 1")
	set.IntVar(&flags.threshold.MaxWrong, "max-wrong", 0, "fail over this many wrong answers")
	set.Float64Var(&flags.threshold.HitAt5, "need-hit5", 0, "fail under this Hit@5")
	set.Float64Var(&flags.threshold.MRR, "need-mrr", 0, "fail under this mean reciprocal rank")
	set.StringSliceVar(&flags.models, "models", nil, "also score these models, each as `PROVIDER:NAME`")
	flags.model.RegisterShared(set)
	set.BoolVar(&flags.baselines, "baselines", false, "also score an oracle and an always-unsure agent, to check the set")
	set.BoolVar(&flags.asJSON, "json", false, "print the report as JSON")
	return command
}

// allowWholeResults raises the defaults of the caps, since a result that is cut short cannot be compared.
func allowWholeResults(set *pflag.FlagSet) {
	for name, limit := range map[string]int{"max-rows": eval.MaxRows, "max-bytes": eval.MaxBytes} {
		flag := set.Lookup(name)
		flag.DefValue = strconv.Itoa(limit)
		_ = flag.Value.Set(flag.DefValue) // an integer flag takes any integer
	}
}

func (f *evalFlags) load(args []string) (*eval.Set, error) {
	for _, share := range []float64{f.threshold.Accuracy, f.threshold.HitAt5, f.threshold.MRR} {
		if valid := share >= 0 && share <= 1; !valid {
			return nil, errors.New("--need, --need-hit5 and --need-mrr run from 0 to 1")
		}
	}
	if len(args) == 1 {
		return eval.Load(args[0])
	}
	if len(f.Roots) > 0 {
		return nil, errors.New("name the file of questions for this lake")
	}
	return eval.Parse([]byte(shop.Questions))
}

func (f *evalFlags) run(command *cobra.Command, a *app.App, set *eval.Set) error {
	candidates, err := f.candidates(command, a)
	if err != nil {
		return err
	}
	exam, err := eval.Prepare(command.Context(), set, a.Agent, f.splits...)
	if err != nil {
		return err
	}
	report, err := exam.Run(command.Context(), candidates...)
	if err != nil {
		return err
	}
	judged := *report
	if len(f.models) > 0 { // the planner alone is then only there to compare with
		judged.Scores = report.Scores[1:]
	}
	shortfall := judged.Check(f.threshold)
	if f.baselines {
		baselines, err := exam.Run(command.Context(), exam.Oracle(), eval.Unsure())
		if err != nil {
			return err
		}
		report.Scores = append(report.Scores, baselines.Scores...)
	}
	return errors.Join(printReport(command, report, f.asJSON), shortfall)
}

// candidates returns the planner alone, then each of --models. A key in the environment adds none.
func (f *evalFlags) candidates(command *cobra.Command, a *app.App) ([]eval.Candidate, error) {
	candidates := []eval.Candidate{eval.Offline(a.Agent)}
	if len(f.models) == 0 && f.model.Options.Mode == llm.ModelOnly {
		return nil, errors.New("--mode model needs --models")
	}
	for _, f.model.Model = range f.models {
		assistant, name, err := f.model.Assistant(command.Context(), a.Agent, command.ErrOrStderr())
		if err != nil {
			return nil, err
		}
		if assistant.Offline() {
			return nil, errors.New("--models takes names of models, and cannot go with --mode planner")
		}
		candidates = append(candidates, eval.WithModel(name, assistant))
	}
	return candidates, nil
}

func printReport(command *cobra.Command, report interface{ Markdown() string }, asJSON bool) error {
	if asJSON {
		return app.PrintJSON(command.OutOrStdout(), report)
	}
	return app.Print(command.OutOrStdout(), report.Markdown())
}
