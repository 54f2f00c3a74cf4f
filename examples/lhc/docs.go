package main

import (
	"github.com/spf13/cobra"

	"github.com/lakecopilot/lakecopilot/examples/internal/app"
)

func init() { commands = append(commands, docsCommand) }

func docsCommand() *cobra.Command {
	var flags app.Flags
	command := &cobra.Command{
		Use:     "docs",
		Short:   "Print a catalog as Markdown, with a diagram of its joins",
		Example: "  lhc docs --root lake > CATALOG.md",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			c, err := flags.LoadCatalog(command.Context())
			if err != nil {
				return err
			}
			return app.Print(command.OutOrStdout(), c.Markdown())
		},
	}
	command.Flags().StringArrayVar(&flags.Roots, "root", nil, "the `folder` that holds catalog.yml (default: the demo lake)")
	command.Flags().StringVar(&flags.Catalog, "catalog", "", "the catalog `file`")
	return command
}
