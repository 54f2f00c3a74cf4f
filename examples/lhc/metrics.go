package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/examples/internal/app"
	"github.com/lakecopilot/lakecopilot/planner"
)

func init() { commands = append(commands, metricsCommand) }

func metricsCommand() *cobra.Command {
	var flags app.Flags
	var request planner.Request
	var format app.OutputFormat
	var requestPath string
	command := &cobra.Command{
		Use:   "metrics [METRIC...]",
		Short: "List the metrics, compute some, or list the rows of a table",
		Example: `  lhc metrics
  lhc metrics net_revenue --by city --where channel=App --from 2025-01-01 --order-by -net_revenue --limit 5
  lhc metrics --entity customers --select customer,city,net_revenue --where city~pur
  lhc metrics --request request.json`,
		RunE: flags.RunE(func(command *cobra.Command, a *app.App, args []string) error {
			for _, names := range args {
				request.Metrics = append(request.Metrics, strings.Split(names, ",")...)
			}
			if requestPath != "" {
				if err := readRequest(requestPath, command.InOrStdin(), &request); err != nil {
					return err
				}
			}
			output, err := runMetrics(command.Context(), a, request)
			if err != nil {
				return err
			}
			return a.PrintOutput(command, format, output)
		}),
	}
	flags.Register(command.Flags())
	requestFlags(command.Flags(), &request)
	command.Flags().StringVar(&requestPath, "request", "",
		"a JSON `file` with the arguments of query_metrics; - is stdin")
	format.Register(command)
	return command
}

// readRequest decodes the file at path, or stdin if path is "-", into request, which must be empty.
func readRequest(path string, stdin io.Reader, request *planner.Request) error {
	if !reflect.ValueOf(*request).IsZero() {
		return errors.New("--request cannot be combined with metrics or the flags of a request")
	}
	readContent := func() ([]byte, error) { return os.ReadFile(path) }
	if path == "-" {
		readContent = func() ([]byte, error) { return io.ReadAll(stdin) }
	}
	content, err := readContent()
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), request,
		json.RejectUnknownMembers(true)); err != nil {
		return fmt.Errorf("--request %s: %w", path, err)
	}
	return nil
}

func runMetrics(ctx context.Context, a *app.App, request planner.Request) (app.Output, error) {
	if reflect.ValueOf(request).IsZero() {
		return listMetrics(ctx, a)
	}
	result, err := a.QueryMetrics(ctx, request)
	if err != nil {
		return app.Output{}, err
	}
	return app.Output{
		Reply: result, Results: []*agent.Result{&result.Result},
		After: []string{result.Explanation(), result.Sources()},
	}, nil
}

// listMetrics gathers every page.
func listMetrics(ctx context.Context, a *app.App) (app.Output, error) {
	all := &agent.MetricList{Metrics: []agent.Metric{}}
	for more := true; more; {
		page, err := a.ListMetrics(ctx, agent.ListRequest{Offset: len(all.Metrics)})
		if err != nil {
			return app.Output{}, err
		}
		all.Metrics, all.Total, more = append(all.Metrics, page.Metrics...), page.Total, page.NextOffset > 0
	}
	rows := make([][]any, len(all.Metrics))
	for i, metric := range all.Metrics {
		rows[i] = []any{
			metric.Name, string(metric.Format), strings.TrimSpace(cmp.Or(metric.Description, metric.Definition)),
		}
	}
	columns := []agent.Column{{Name: "metric"}, {Name: "format"}, {Name: "description"}}
	return app.Output{Reply: all, Results: []*agent.Result{{Columns: columns, Rows: rows}}}, nil
}

func requestFlags(set *pflag.FlagSet, request *planner.Request) {
	set.StringVar(&request.Entity, "entity", "", "list the rows of this `table`")
	set.StringSliceVar(&request.Select, "select", nil, "with --entity, the `fields` and metrics to show")
	set.BoolVar(&request.Distinct, "distinct", false, "with --entity, list equal rows once")
	set.StringSliceVar(&request.GroupBy, "by", nil, "the `dimensions` to group by")
	set.Func("where",
		"a `filter` such as city=Pune,Delhi, city!=Pune, quantity>=2, city~pur (contains), or a glossary term; "+
			"repeatable", func(text string) error {
			filter, err := parseFilter(text)
			request.Filters = append(request.Filters, filter)
			return err
		})
	set.StringVar(&request.From, "from", "", "the first `date`, as YYYY-MM-DD")
	set.StringVar(&request.To, "to", "", "the last `date`, included")
	set.StringVar((*string)(&request.Grain), "grain", "", "one row for each day, week, month, quarter, year, fiscal_quarter or fiscal_year")
	set.BoolVar(&request.Fill, "fill", false, "with --grain, also list the periods that have no rows")
	set.Func("order-by", "a `field` to sort by, with - before it for descending; repeatable", func(text string) error {
		field, descending := strings.CutPrefix(text, "-")
		request.OrderBy = append(request.OrderBy, planner.Order{Field: field, Desc: descending})
		return nil
	})
	set.IntVar(&request.Limit, "limit", 0, "the most rows")
}

// parseFilter reads FIELD, or FIELD OP VALUES, where the values are one line of CSV.
func parseFilter(text string) (planner.Filter, error) {
	start := strings.IndexAny(text, "=!<>~")
	if start < 0 {
		return planner.Filter{Field: text}, nil
	}
	rest := strings.TrimLeft(text[start:], "=!<>~")
	op, known := map[string]planner.Op{
		"~": planner.Contains, "=": planner.In, "!=": planner.NotIn, "<>": planner.NotIn,
		">": planner.Above, ">=": planner.AtLeast, "<": planner.Below, "<=": planner.AtMost,
	}[text[start:len(text)-len(rest)]]
	reader := csv.NewReader(strings.NewReader(rest))
	reader.TrimLeadingSpace = true
	values, err := reader.Read()
	if !known || err != nil {
		return planner.Filter{}, errors.New(
			"write a field, then =, !=, <, <=, >, >= or ~, then values with commas between them")
	}
	return planner.Filter{Field: strings.TrimSpace(text[:start]), Op: op, Values: values}, nil
}
