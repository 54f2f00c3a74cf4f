//go:build cloud

package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakecopilot/lakecopilot/examples/internal/app"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/unity"
)

func init() { commands = append(commands, unityCommand) }

type unityFlags struct {
	catalog, engine string
	dryRun          bool
}

func unityCommand() *cobra.Command {
	var flags unityFlags
	command := &cobra.Command{
		Use:   "unity --catalog FILE --engine URL",
		Short: "Publish a catalog's descriptions and pii marks to Unity Catalog",
		Args:  cobra.NoArgs,
		RunE:  flags.publish,
	}
	command.Flags().StringVar(&flags.catalog, "catalog", "", "the catalog `file`")
	command.Flags().StringVar(&flags.engine, "engine", "", "the `URL` of a Databricks SQL warehouse")
	command.Flags().BoolVar(&flags.dryRun, "dry-run", false, "print the statements, and run none")
	return command
}

func (f *unityFlags) publish(command *cobra.Command, _ []string) error {
	if f.catalog == "" || !strings.HasPrefix(f.engine, "databricks://") {
		return errors.New("unity needs --catalog FILE and --engine databricks://HOST/sql/1.0/warehouses/ID?catalog=NAME")
	}
	c, err := catalog.Load(f.catalog)
	if err != nil {
		return err
	}
	engine, err := app.OpenEngine(command.Context(), f.engine)
	if err != nil {
		return err
	}
	defer engine.Close()
	changes, err := unity.Plan(command.Context(), engine, c)
	if err != nil {
		return err
	}
	if f.dryRun {
		statements := make([]string, len(changes))
		for i, change := range changes {
			statements[i] = change.Statement + ";"
		}
		return app.Print(command.OutOrStdout(), strings.Join(statements, "\n"))
	}
	made, err := unity.Apply(command.Context(), engine, changes)
	return errors.Join(err, app.Print(command.OutOrStdout(), fmt.Sprintf("Ran %d of %d statements.", len(made), len(changes))))
}
