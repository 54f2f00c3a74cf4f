package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/examples/internal/app"
)

func init() { commands = append(commands, sqlCommand) }

func sqlCommand() *cobra.Command {
	var flags app.Flags
	var format app.OutputFormat
	command := &cobra.Command{
		Use:     "sql QUERY",
		Short:   "Run one guarded SELECT; - reads it from stdin",
		Example: `  lhc sql "SELECT channel, COUNT(*) FROM gold.fact_sales GROUP BY 1"`,
		Args:    cobra.ExactArgs(1),
		RunE: flags.RunE(func(command *cobra.Command, a *app.App, args []string) error {
			query, err := argumentOrStdin(command, args[0])
			if err != nil {
				return err
			}
			result, err := a.RunSQL(command.Context(), query)
			if err != nil {
				return err
			}
			return a.PrintOutput(command, format, app.Output{
				Reply: result, Results: []*agent.Result{result},
				After: []string{strings.Join(result.Notes, "\n"), result.Sources()},
			})
		}),
	}
	flags.Register(command.Flags())
	format.Register(command)
	return command
}

// argumentOrStdin returns the argument or, if it is "-", the text on stdin.
func argumentOrStdin(command *cobra.Command, argument string) (string, error) {
	if argument != "-" {
		return argument, nil
	}
	const beyondAnyQuery = 16 << 20
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(command.InOrStdin(), unicode.BOMOverride(transform.Nop)), beyondAnyQuery))
	return string(text), err
}
