package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/lakecopilot/lakecopilot/dq"
	"github.com/lakecopilot/lakecopilot/examples/internal/app"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline"
)

func init() { commands = append(commands, pipelineCommand) }

// runFlags are shared by the commands that run a pipeline.
type runFlags struct {
	root    string
	engine  string
	cluster pipeline.Cluster
	memory  app.Memory
	asJSON  bool

	spillDirectory string
}

func (f *runFlags) register(command *cobra.Command) {
	command.Flags().StringVar(&f.root, "root", "", "the `lake` that takes the tables (default: the folder of pipeline.yml)")
	command.Flags().BoolVar(&f.asJSON, "json", false, "print the run's report as JSON")
	f.memory.Register(command.Flags())
	command.Flags().StringVar(&f.spillDirectory, "spill-dir", "",
		"the `directory` for temporary files of what passes --memory")
	command.Flags().StringVar(&f.engine, "engine", "", "run on the Trino, Spark or Databricks at this `URL`, which then holds the tables")
	command.Flags().StringVar(&f.cluster.Files, "engine-files", "", "the pipeline's `folder` as the engine names it (default: its path here)")
	command.Flags().StringVar(&f.cluster.FilesCatalog, "engine-files-catalog", "", "the Hive `catalog` through which Trino reads the raw files (default: hive)")
	command.Flags().StringVar(&f.cluster.SchemaPrefix, "schema-prefix", "", "`text` to put before each schema's name on the engine, such as dev_")
	command.MarkFlagsMutuallyExclusive("root", "engine")
}

// run shows progress on a terminal, and prints the report even of a run that failed.
func (f *runFlags) run(command *cobra.Command, run func(pipeline.Options) (*pipeline.Report, error)) error {
	f.memory.LimitRuntime()
	options := pipeline.Options{Memory: int64(f.memory), SpillDirectory: f.spillDirectory}
	if f.root != "" {
		lake, err := app.OpenLake(command.Context(), lakehouse.Options{Roots: []string{f.root}, Memory: options.Memory})
		if err != nil {
			return err
		}
		defer lake.Close()
		options.Lake = lake
	}
	if f.engine != "" {
		engine, err := app.OpenEngine(command.Context(), f.engine)
		if err != nil {
			return err
		}
		defer engine.Close()
		f.cluster.Engine, options.Cluster = engine, &f.cluster
	} else if f.cluster != (pipeline.Cluster{}) {
		return errors.New("--engine-files, --engine-files-catalog and --schema-prefix go only with --engine")
	}
	progress := app.NewProgressBar(command.ErrOrStderr(), "preparing the raw files")
	options.Progress = progress.Update
	report, err := run(options)
	progress.Clear()
	if report == nil {
		return err
	}
	app.Warn(command, app.RecordRun(command.Context(), report))
	if f.asJSON {
		return errors.Join(err, app.PrintJSON(command.OutOrStdout(), report))
	}
	return errors.Join(err, app.Print(command.OutOrStdout(), stepTable(report), formatNotices(report),
		brokenRules(report),
		fmt.Sprintf("Run %d %s in %.2f s.", report.Run, report.Status, report.Seconds)))
}

func pipelineCommand() *cobra.Command {
	var flags runFlags
	var rebuild []string
	var file lakehouse.FileOptions
	var retention time.Duration
	command := &cobra.Command{
		Use:   "pipeline FILE",
		Short: "Run a pipeline.yml; the lake is its folder",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			config, err := pipeline.Load(args[0])
			if err != nil {
				return err
			}
			for name, source := range config.Sources {
				source.FileOptions = source.WithDefaults(file)
				config.Sources[name] = source
			}
			return flags.run(command, func(options pipeline.Options) (*pipeline.Report, error) {
				if options.Rebuild = rebuild; command.Flags().Changed("retention") {
					options.Retention = &retention
				}
				return pipeline.Run(command.Context(), filepath.Dir(args[0]), config, options)
			})
		},
	}
	flags.register(command)
	app.RegisterFileOptions(command.Flags(), &file)
	command.Flags().StringArrayVar(&rebuild, "rebuild", nil, "build this `table` from its present input alone, so that a history forgets the rest; repeatable")
	command.Flags().DurationVar(&retention, "retention", 0,
		"delete earlier versions of the tables once they are this old (default: 7 days for data, 30 for the log)")
	return command
}

func stepTable(report *pipeline.Report) string {
	var rows [][]string
	for _, step := range report.Steps {
		row := []string{step.Table, string(step.Status)}
		for _, n := range []int64{step.In, step.Kept, step.Duplicates, step.Quarantined} {
			if step.In == 0 {
				row = append(row, "")
			} else {
				row = append(row, humanize.Comma(n))
			}
		}
		rows = append(rows, append(row, humanize.Comma(step.TableRows)))
	}
	return app.Table([]string{"table", "status", "in", "kept", "duplicates", "quarantined", "rows now"}, rows, 2, 3, 4, 5, 6)
}

// formatNotices lists what the table of steps does not show: how each table was built, files that were not
// appended, changed columns, and warnings.
func formatNotices(report *pipeline.Report) string {
	var lines []string
	for _, step := range report.Steps {
		if u := step.Updated; u != nil {
			lines = append(lines, fmt.Sprintf("%s: updated incrementally; rows added: %s, removed: %s.",
				step.Table, humanize.Comma(u.Added), humanize.Comma(u.Removed)))
		} else if step.Rebuilt != "" && step.Status == pipeline.Written && report.Run > 1 {
			lines = append(lines, fmt.Sprintf("%s: rebuilt, because %s.", step.Table, step.Rebuilt))
		}
		for _, notice := range step.Notices {
			lines = append(lines, fmt.Sprintf("%s, %s.", step.Table, notice))
		}
	}
	return strings.Join(append(lines, report.Warnings...), "\n")
}

func brokenRules(report *pipeline.Report) string {
	var lines []string
	for _, step := range report.Steps {
		examples := map[string]string{}
		for _, violation := range step.Violations {
			if len(violation.Examples) > 0 {
				examples[violation.Rule] = ", such as " + violation.Examples[0]
			}
		}
		for _, outcome := range step.Rules {
			fate := "quarantined"
			if outcome.Severity == dq.Warn {
				fate = "kept with a warning"
			}
			if outcome.Broken > 0 {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s, %s: %s %s%s. %s",
					step.Table, outcome.Rule, humanize.Comma(outcome.Broken), fate, examples[outcome.Rule], outcome.Detail)))
			} else if !outcome.Passed {
				lines = append(lines, fmt.Sprintf("%s, %s: %s.", step.Table, outcome.Rule, outcome.Detail))
			}
		}
	}
	return strings.Join(lines, "\n")
}
