// Package profile measures a lake's tables, so that package draft can write a catalog of them.
// [Draft] does both.
package profile

import (
	"context"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog/draft"
)

// An Engine holds the tables that are profiled. *lakehouse.Lake is one.
type Engine interface {
	Tables(ctx context.Context) ([]string, error)
	Describe(ctx context.Context, table string) (*lakehouse.Table, error)
	Query(ctx context.Context, sql string) (*lakehouse.Result, error)
}

// Options choose what is drafted. The zero value takes all tables, but of a pipeline's lake
// only the finished ones.
type Options struct {
	Tables []string // patterns such as gold.*
	// File says how to read every text file. It is written into the draft.
	File catalog.FileOptions
	// Progress, if set, is called before each table is read, with the number of tables done and their total.
	Progress func(table string, done, total int)
}

// Draft drafts a catalog of a lake's tables, which it reads whole. A table or a column that cannot be
// read is left out, with a note.
func Draft(ctx context.Context, engine Engine, options Options) (*draft.Draft, error) {
	names, err := engine.Tables(ctx)
	if err != nil {
		return nil, err
	}
	unread, err := listUnreadFiles(ctx, engine)
	if err != nil {
		return nil, err
	}
	if names, err = matching(names, options.Tables); err != nil {
		for _, note := range unread {
			err = fmt.Errorf("%w\n- %s", err, note)
		}
		return nil, err
	}
	var notes []draft.Note
	if len(options.Tables) == 0 {
		names, notes = finished(ctx, engine, names)
		notes = append(notes, unread...)
	}
	if _, ok := engine.(optionsEngine); !ok && !reflect.ValueOf(options.File).IsZero() {
		return nil, fmt.Errorf("only a *lakehouse.Lake or *lakehouse.View can apply file options, not a %T", engine)
	}
	var tables []draft.Table
	files := map[string]catalog.FileOptions{}
	for i, name := range names {
		if options.Progress != nil {
			options.Progress(name, i, len(names))
		}
		switch table, err := readTable(ctx, engine, name, options.File); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			notes = append(notes, draft.Note{Subject: name, Text: "left out: " + err.Error()})
		default:
			tables, notes, files[name] = append(tables, table.Table), append(notes, table.notes...), table.file
		}
	}
	if len(tables) == 0 {
		return nil, fmt.Errorf("no table can be read; %s", notes[0])
	}
	if engine, err = applyFileOptions(engine, files); err != nil {
		return nil, err
	}
	d, err := draft.FromTables(ctx, tables, profiler{engine})
	if err != nil {
		return nil, err
	}
	for i, table := range tables {
		if table.Inferred {
			d.Catalog.Tables[i].File = files[table.Name]
		}
	}
	d.Notes = append(notes, d.Notes...)
	return d, nil
}

// listUnreadFiles returns a note for each file in a format that the engine does not read.
func listUnreadFiles(ctx context.Context, engine Engine) (notes []draft.Note, err error) {
	lake, ok := engine.(*lakehouse.Lake)
	if !ok {
		return nil, nil
	}
	unread, err := lake.UnreadFiles(ctx)
	for _, file := range unread {
		notes = append(notes, draft.Note{Subject: file.Path, Text: "left out: " + file.Reason})
	}
	return notes, err
}

// A profiledTable is a table's profile, with the options under which it was read.
type profiledTable struct {
	draft.Table
	file  catalog.FileOptions
	notes []draft.Note
}

func readTable(ctx context.Context, engine Engine, name string, file catalog.FileOptions) (profiledTable, error) {
	table, view, err := profileWithOptions(ctx, engine, name, file)
	if err != nil || !table.Inferred {
		return table, err
	}
	marked, text, err := applyNullMarkers(ctx, view, table.Table, file)
	if err == nil && len(marked.Nulls) > len(file.Nulls) {
		table, _, err = profileWithOptions(ctx, engine, name, marked)
	}
	if text != "" {
		table.notes = append(table.notes, draft.Note{Subject: name, Text: text})
	}
	return table, err
}

// profileWithOptions also returns the engine that reads the table with file.
func profileWithOptions(
	ctx context.Context, engine Engine, name string, file catalog.FileOptions,
) (profiledTable, Engine, error) {
	table := profiledTable{file: file}
	view, err := applyFileOptions(engine, map[string]catalog.FileOptions{name: file})
	if err == nil {
		table.Table, table.notes, err = profiler{view}.profileTable(ctx, name)
	}
	return table, view, err
}

// An optionsEngine can read a table's files with options.
type optionsEngine interface {
	WithTableOptions(map[string]lakehouse.TableOptions) (*lakehouse.View, error)
}

// applyFileOptions returns an engine that reads each table of files with its options.
func applyFileOptions(engine Engine, files map[string]catalog.FileOptions) (Engine, error) {
	tables := map[string]lakehouse.TableOptions{}
	for name, file := range files {
		if !reflect.ValueOf(file).IsZero() {
			tables[name] = lakehouse.TableOptions{File: file}
		}
	}
	if lake, ok := engine.(optionsEngine); ok && len(tables) > 0 {
		return lake.WithTableOptions(tables)
	}
	return engine, nil
}

func matching(names, patterns []string) ([]string, error) {
	if len(names) == 0 {
		return nil, errors.New("there are no Delta tables and no Parquet, CSV, TSV, JSON or xlsx files to draft from")
	}
	if len(patterns) == 0 {
		return names, nil
	}
	var chosen []string
	for _, pattern := range patterns {
		before := len(chosen)
		for _, name := range names {
			// A malformed pattern matches nothing, which is reported below.
			if matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name)); matched {
				chosen = append(chosen, name)
			}
		}
		if len(chosen) == before {
			return nil, fmt.Errorf("no table matches %q%s", pattern, sql.DidYouMean(pattern, names))
		}
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}
