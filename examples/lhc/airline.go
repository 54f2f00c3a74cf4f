package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/lakecopilot/lakecopilot/examples/airline"
	"github.com/lakecopilot/lakecopilot/examples/internal/app"
)

func init() { commands = append(commands, airlineCommand) }

func airlineCommand() *cobra.Command {
	var dir string
	command := &cobra.Command{
		Use: "airline --dir FOLDER", Short: "Write a second example: an airline's tables, catalog.yml and questions.yml", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if dir == "" {
				return errors.New("airline needs --dir")
			}
			if err := airline.Generate(dir); err != nil {
				return err
			}
			return app.Print(command.OutOrStdout(), "Wrote the airline to "+dir+". Give that folder to --root.")
		},
	}
	command.Flags().StringVar(&dir, "dir", "", "the `folder` to write")
	return command
}
