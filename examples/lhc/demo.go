package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lakecopilot/lakecopilot/examples/internal/app"
	"github.com/lakecopilot/lakecopilot/examples/shop"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline"
)

func init() { commands = append(commands, generateCommand, demoCommand) }

// shopCommand makes a command with the flags that choose a shop and its folder.
func shopCommand(use, short string, run func(command *cobra.Command, dir string, options shop.Options) error) *cobra.Command {
	var dir string
	var options shop.Options
	command := &cobra.Command{
		Use: use + " --dir FOLDER", Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if dir == "" || options.Scale < 1 {
				return fmt.Errorf("%s needs --dir, and a --scale of at least 1", use)
			}
			return run(command, dir, options)
		},
	}
	command.Flags().StringVar(&dir, "dir", "", "the `folder` to write")
	command.Flags().IntVar(&options.Scale, "scale", 1, "multiplies the 2,000 customers and 31,000 orders")
	command.Flags().Uint64Var(&options.Seed, "seed", 0, "another seed gives other rows")
	return command
}

func generateCommand() *cobra.Command {
	return shopCommand("generate", "Write the demo shop's raw files, pipeline.yml and catalog.yml",
		func(command *cobra.Command, dir string, options shop.Options) error {
			manifest, err := shop.Generate(command.Context(), dir, options)
			if err != nil {
				return err
			}
			return app.Print(command.OutOrStdout(), fmt.Sprintf("Wrote %d orders and %d lines to %s. Load them with lhc pipeline.",
				manifest.Rows["orders"], manifest.Rows["order_items"], dir))
		})
}

func demoCommand() *cobra.Command {
	var flags runFlags
	command := shopCommand("demo", "Generate the demo shop and run its pipeline",
		func(command *cobra.Command, dir string, options shop.Options) error {
			return flags.run(command, func(run pipeline.Options) (*pipeline.Report, error) {
				return shop.Build(command.Context(), dir, options, run)
			})
		})
	flags.register(command)
	return command
}
