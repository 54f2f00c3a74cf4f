package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakecopilot/lakecopilot/agent/eval"
	"github.com/lakecopilot/lakecopilot/examples/internal/app"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

func init() { commands = append(commands, reconcileCommand) }

func reconcileCommand() *cobra.Command {
	var flags app.Flags
	var dashboard eval.Dashboard
	var asJSON bool
	command := &cobra.Command{
		Use:     "reconcile TABLE|FILE",
		Short:   "Hold a dashboard's figures against the metrics, to the cent",
		Example: "  lhc reconcile gold.agg_monthly_city_sales\n  lhc reconcile export.csv --map Takings=net_revenue --from 2025-01-01",
		Args:    cobra.ExactArgs(1),
		RunE: flags.RunE(func(command *cobra.Command, a *app.App, args []string) error {
			dashboard.Table = args[0]
			if table, ok := tableInFile(args[0]); ok {
				folder, err := lakehouse.Open(command.Context(),
					lakehouse.Options{Roots: []string{filepath.Dir(args[0])}, File: flags.File})
				if err != nil {
					return err
				}
				defer folder.Close()
				dashboard.Engine, dashboard.Table = folder, table
			}
			report, err := eval.Reconcile(command.Context(), a.Agent, dashboard)
			if err != nil {
				return err
			}
			return errors.Join(printReport(command, report, asJSON), report.Check())
		}),
	}
	set := command.Flags()
	flags.Register(set)
	allowWholeResults(set)
	set.StringToStringVar(&dashboard.Columns, "map", nil, "the metric, dimension or grain that a column holds, as `column=name`; repeatable")
	set.StringArrayVar(&dashboard.Ignore, "ignore", nil, "a `column` to leave out; repeatable")
	set.Func("where", "a `filter` that the dashboard applies, such as channel=App; repeatable", func(text string) error {
		filter, err := parseFilter(text)
		dashboard.Filters = append(dashboard.Filters, filter)
		return err
	})
	set.StringVar(&dashboard.From, "from", "", "the first `day` that the dashboard covers")
	set.StringVar(&dashboard.To, "to", "", "the last `day` that it covers")
	set.BoolVar(&dashboard.Partial, "partial", false, "allow it to leave out rows, as a top ten does")
	set.BoolVar(&asJSON, "json", false, "print the report as JSON, with every cell that disagrees")
	return command
}

// tableInFile returns the name of the table in a file, if path names one.
func tableInFile(path string) (string, bool) {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz"), ".zst")
	info, err := os.Stat(path)
	return strings.TrimSuffix(name, filepath.Ext(name)), err == nil && !info.IsDir()
}
