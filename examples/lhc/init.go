package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakecopilot/lakecopilot/examples/internal/app"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog/dbt"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog/draft"
	"github.com/lakecopilot/lakecopilot/lakehouse/profile"
)

func init() { commands = append(commands, initCommand) }

type initFlags struct {
	roots       []string
	memory      app.Memory
	text        lakehouse.FileOptions
	progress    app.ProgressBar
	tables, dbt []string
	output      string
	force       bool
}

func initCommand() *cobra.Command {
	var flags initFlags
	command := &cobra.Command{
		Use:     "init",
		Short:   "Draft a catalog from tables, from a dbt project, or from both",
		Example: "  lhc init --root lake\n  lhc init --root lake --table 'gold.*' --dbt target/manifest.json",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return flags.run(command) },
	}
	set := command.Flags()
	set.StringArrayVar(&flags.roots, "root", nil, "a `folder` of tables; repeatable")
	flags.memory.Register(set)
	app.RegisterFileOptions(set, &flags.text)
	set.StringArrayVar(&flags.tables, "table", nil, "draft only the tables that match this `pattern`, such as 'gold.*'; repeatable")
	set.StringArrayVar(&flags.dbt, "dbt", nil, "a dbt manifest.json, YAML file or folder to import; a repeatable `path`")
	set.StringVarP(&flags.output, "output", "o", "", "the `file` to write; - is stdout (default: catalog.yml in the first root)")
	set.BoolVar(&flags.force, "force", false, "replace the file, and keep the old one beside it")
	return command
}

func (f *initFlags) run(command *cobra.Command) error {
	f.progress = app.NewProgressBar(command.ErrOrStderr(), "listing the tables")
	d, err := f.draft(command.Context())
	f.progress.Clear()
	if err != nil {
		return err
	}
	if f.output == "-" {
		text, err := d.YAML()
		if err != nil {
			return err
		}
		return app.Print(command.OutOrStdout(), strings.TrimSuffix(string(text), "\n"))
	}
	file := f.file()
	backup, err := d.Save(file, f.force)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; --force replaces it, and --output names another file", file)
	}
	if err != nil {
		return err
	}
	return app.Print(command.OutOrStdout(), draftSummary(d, file, backup)...)
}

func (f *initFlags) file() string {
	switch {
	case f.output != "":
		return f.output
	case len(f.roots) > 0 && !strings.Contains(f.roots[0], "://"):
		return filepath.Join(f.roots[0], "catalog.yml")
	}
	return "catalog.yml"
}

func (f *initFlags) draft(ctx context.Context) (d *draft.Draft, err error) {
	if len(f.roots) == 0 && (len(f.dbt) == 0 || len(f.tables) > 0) {
		return nil, errors.New("name the tables with --root, or a dbt project alone with --dbt")
	}
	project := &dbt.Project{}
	if len(f.dbt) > 0 {
		if project, err = dbt.Load(f.dbt...); err != nil {
			return nil, err
		}
	}
	if d = new(draft.Draft); len(f.roots) > 0 {
		if d, err = f.fromTables(ctx); err != nil {
			return nil, err
		}
	}
	project.AddTo(d)
	return d, nil
}

func (f *initFlags) fromTables(ctx context.Context) (*draft.Draft, error) {
	f.memory.LimitRuntime()
	lake, err := app.OpenLake(ctx, lakehouse.Options{Roots: f.roots, Memory: int64(f.memory), File: f.text})
	if err != nil {
		return nil, err
	}
	defer lake.Close()
	return profile.Draft(ctx, lake, profile.Options{Tables: f.tables, File: f.text, Progress: f.progress.Update})
}

func draftSummary(d *draft.Draft, file, backup string) []string {
	var joins int
	var personal, notes []string
	for i, table := range d.Catalog.Tables {
		joins += len(d.Catalog.Joins(&d.Catalog.Tables[i]))
		for _, column := range table.Columns {
			if column.PII {
				personal = append(personal, table.Name+"."+column.Name)
			}
		}
	}
	for _, note := range d.Notes {
		notes = append(notes, "- "+note.String())
	}
	written := fmt.Sprintf("Wrote %s. Tables: %d. Joins: %d. Metrics: %d.", file, len(d.Catalog.Tables), joins, len(d.Catalog.Metrics))
	if backup != "" {
		written += " The old file is now " + backup + "."
	}
	marked := "Marked as personal data: " + cmp.Or(strings.Join(personal, ", "), "nothing") + ". Check the other columns yourself."
	return []string{written, marked, strings.Join(notes, "\n")}
}
