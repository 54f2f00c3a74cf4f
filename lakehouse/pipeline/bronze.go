package pipeline

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/sql"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/rawfiles"
)

const wellFormedRule = "well_formed"

// load brings a source's new and changed files into its bronze table. Rows of a file that has since been removed stay.
func (r *run) load(ctx context.Context, s *step, report *Step) error {
	report.Source, report.Producer = s.name[len(bronzeSchema):], s.source.Producer
	table, known, err := r.readLoadedFiles(ctx, s.name)
	if err != nil {
		return err
	}
	listing, err := rawfiles.List(ctx, r.dir, s.source.pattern())
	if err != nil {
		return err
	}
	plan, err := rawfiles.Reconcile(ctx, listing, known, rawfiles.Options{
		Run: r.report.Run, Settings: s.source.formatSettings(), LoadIdentical: s.source.LoadIdentical,
	})
	if err != nil {
		return err
	}
	report.addFileNotices(listing, plan)
	switch {
	case len(plan.Files) == 0 && table.stored == nil:
		return r.config.document.Errorf(s.at.To("path"), "no file matches %s in %s", s.source.Path, r.dir)
	case len(plan.Loads)+len(plan.Replacements) > 0:
		err = r.loadFiles(ctx, s, listing, plan, report)
	case table.state.Format != executor.StateFormat || table.stored.IsEdited || table.stored.IsUnpublished ||
		!maps.EqualFunc(plan.Files, known, func(a, b executor.LoadedFile) bool { return reflect.DeepEqual(a, b) }):
		err = r.writeState(ctx, s.name, executor.State{Files: plan.Files, Suffixed: table.state.Suffixed})
	}
	if report.TableRows = table.current.RowCount; err != nil || s.quarantine == "" {
		return err
	}
	return r.quarantineMalformed(ctx, s, report)
}

// readLoadedFiles returns a bronze table and its files, in the current format.
func (r *run) readLoadedFiles(ctx context.Context, name string) (*tableState, map[string]executor.LoadedFile, error) {
	table, err := r.getPrimaryTable(ctx, name)
	switch {
	case err != nil:
		return nil, nil, err
	case table.state.Format == 0 && table.current.RowCount > 0:
		return nil, nil, fmt.Errorf("the table has %d rows but no list of the files that they came from, "+
			"so a load could repeat them; restore its log from a backup, "+
			"or delete its directory to load the present files again",
			table.current.RowCount)
	case table.state.Format != 1:
		return table, table.state.Files, nil
	}
	// Format 1 has one load for each path, and does not record its batch.
	loads, err := r.rows(ctx, "SELECT _file, max(_batch), count(*) FROM %s GROUP BY 1", ws.Path(name))
	loadsByPath := map[string]ws.Row{}
	for _, load := range loads {
		loadsByPath[load[0]] = load
	}
	files := map[string]executor.LoadedFile{}
	for path, file := range table.state.Files {
		file.Path, file.Location, file.Tag, file.Batch = path, path, "", table.state.Run
		if load := loadsByPath[path]; load != nil {
			file.Batch, file.RowCount = load.Int(1), load.Int(2)
		}
		files[file.GetKey()] = file
	}
	return table, files, err
}

func (r *run) loadFiles(
	ctx context.Context, s *step, listing rawfiles.Listing, plan rawfiles.Plan, report *Step,
) error {
	options, err := s.source.options()
	if err != nil {
		return err
	}
	options.Memory = r.options.Memory
	table := r.tables[s.name]
	columns := ws.NamesOf(slices.DeleteFunc(slices.Clone(table.current.Fields), executor.IsLineage))
	namer := &executor.ColumnNamer{Suffixed: map[string]string{}, Columns: slices.Clone(columns)}
	maps.Copy(namer.Suffixed, table.state.Suffixed)
	rows, contents, err := r.executor.Load(ctx, "_loaded", executor.RawFiles{
		Store: listing.Store, Files: plan.Loads, Options: options, Namer: namer, Run: r.report.Run,
		Time: r.report.Started,
	})
	if err != nil {
		return err
	}
	loadedCounts := map[string]int64{}
	for i, file := range plan.Loads {
		key := executor.LoadedFile{Path: file.Path, Batch: r.report.Run}.GetKey()
		entry := plan.Files[key]
		entry.Columns, entry.RowCount = contents[i].Columns, contents[i].RowCount
		plan.Files[key], loadedCounts[file.Path] = entry, entry.RowCount
		report.Files = append(report.Files, file.Path)
		columns = report.addColumnNotices(entry, columns)
	}
	for _, header := range slices.Sorted(maps.Keys(namer.Suffixed)) {
		if name := namer.Suffixed[header]; table.state.Suffixed[header] == "" {
			report.Notices = append(report.Notices, Notice{Kind: ColumnRenamed, Column: name,
				Detail: fmt.Sprintf("the header %q collides with another, so its column is %s", header, name)})
		}
	}
	replaced, err := r.selectReplacedRows(ctx, s.name, plan.Replacements, loadedCounts, report)
	if err != nil {
		return err
	}
	report.Status, report.Counts = Written, Counts{In: rows.RowCount, Kept: rows.RowCount}
	return r.appendRows(ctx, s.name, rows, replaced, executor.State{Files: plan.Files, Suffixed: namer.Suffixed})
}

// selectReplacedRows returns the rows of the replaced files, and reports each replacement.
func (r *run) selectReplacedRows(
	ctx context.Context, table string, replacements []rawfiles.Replacement, loadedCounts map[string]int64, report *Step,
) (selected selection, err error) {
	if len(replacements) == 0 {
		return selected, nil
	}
	var previous []executor.LoadedFile
	for _, replacement := range replacements {
		previous = append(previous, replacement.Previous)
	}
	selected.condition = matchFiles(previous)
	rows, err := r.rows(ctx, "SELECT _file, _batch, count(*) FROM %s WHERE %s GROUP BY 1, 2", ws.Path(table),
		selected.condition)
	removedCounts := map[string]int64{}
	for _, row := range rows {
		removedCounts[executor.LoadedFile{Path: row[0], Batch: row.Int(1)}.GetKey()] = row.Int(2)
		selected.rowCount += row.Int(2)
	}
	for _, replacement := range replacements {
		removed, loaded := removedCounts[replacement.Previous.GetKey()], loadedCounts[replacement.Path]
		report.Notices = append(report.Notices, Notice{
			Kind: FileReplaced, File: replacement.Path, Rows: loaded, RemovedRows: removed,
			Detail: fmt.Sprintf("%d rows replace the %d that run %d loaded", loaded, removed,
				replacement.Previous.Batch),
		})
	}
	return selected, err
}

// matchFiles writes the condition that a bronze row was loaded from one of the files.
func matchFiles(files []executor.LoadedFile) string {
	pathsByBatch := map[int64][]string{}
	for _, file := range files {
		pathsByBatch[file.Batch] = append(pathsByBatch[file.Batch], ws.Text(file.Path))
	}
	var conditions []string
	for _, batch := range slices.Sorted(maps.Keys(pathsByBatch)) {
		conditions = append(conditions,
			fmt.Sprintf("_batch = %d AND _file IN (%s)", batch, strings.Join(pathsByBatch[batch], ", ")))
	}
	return ws.Any(conditions)
}

// recordRemovedFiles stores which files a failed run found removed. Otherwise a new file under one of their names
// would replace their rows.
func (r *run) recordRemovedFiles(ctx context.Context, s *step) error {
	table, known, err := r.readLoadedFiles(ctx, s.name)
	if err != nil || table.stored == nil || table.stored.IsUnpublished {
		return nil //nolint:nilerr // the run has failed already, and a table that cannot be read cannot be updated
	}
	listing, err := rawfiles.List(ctx, r.dir, s.source.pattern())
	if files, isChanged := rawfiles.MarkRemoved(listing, known); err == nil && isChanged {
		return r.writeState(ctx, s.name, executor.State{Files: files, Suffixed: table.state.Suffixed})
	}
	return nil
}

// quarantineMalformed accounts for a source that no table is made from.
func (r *run) quarantineMalformed(ctx context.Context, s *step, report *Step) error {
	bronze := r.tables[s.name]
	quarantine, err := r.getTable(ctx, s.quarantine)
	if err != nil {
		return err
	}
	isReplacement := func(n Notice) bool { return n.Kind == FileReplaced }
	isAppend := quarantine.state.Build != nil && bronze.stored != nil && !quarantine.stored.IsUnpublished &&
		quarantine.state.Build.Inputs[s.name].Stamp == bronze.stored.Version.Stamp &&
		!slices.ContainsFunc(report.Notices, isReplacement)
	if isAppend && report.Status == Unchanged {
		return nil
	}
	rows := ws.Path(s.name) + " WHERE _error IS NOT NULL"
	if isAppend {
		rows += fmt.Sprintf(" AND _batch = %d", r.report.Run)
	}
	malformed, err := r.define(ctx, "_rejected", "SELECT *, %s AS _rules FROM %s", ws.Text(wellFormedRule), rows)
	if err != nil {
		return err
	}
	if report.Status == Written {
		if report.Quarantined, err = r.count(ctx, "_rejected WHERE _batch = %d", r.report.Run); err != nil {
			return err
		}
		report.Kept -= report.Quarantined
		report.New = &Arrivals{Counts: report.Counts}
	}
	state := executor.State{Build: &executor.Build{Inputs: map[string]executor.Version{s.name: bronze.version}}}
	if !isAppend {
		return r.quarantine(ctx, s, malformed, state)
	}
	added, err := r.define(ctx, "_quarantine", "%s", r.selectNewlyRejected(malformed))
	if err != nil {
		return err
	}
	return r.appendRows(ctx, s.quarantine, added, selection{}, state)
}

// addFileNotices reports the files that are not loaded.
func (s *Step) addFileNotices(listing rawfiles.Listing, plan rawfiles.Plan) {
	add := func(kind NoticeKind, file, detail string) {
		s.Notices = append(s.Notices, Notice{Kind: kind, File: file, Detail: detail})
	}
	for _, skipped := range listing.Skipped {
		add(FileSkipped, skipped.Path, "skipped, because "+skipped.Reason)
	}
	for _, duplicate := range plan.Duplicates {
		add(FileDuplicate, duplicate.Path,
			"skipped, because it has the content of "+duplicate.Original+"; set load_identical to load both")
	}
	for _, outdated := range plan.OutdatedCopies {
		add(FileOutdated, outdated.Path, "skipped, because it has the replaced content of "+outdated.Original+
			"; to load it, remove it for one run and then add it again")
	}
	for _, move := range plan.Moves {
		add(FileMoved, move.Path, "its content was loaded as "+move.Original+", whose rows stay")
	}
	for _, path := range plan.Removed {
		add(FileRemoved, path, "it is gone, and its rows stay")
	}
}

// addColumnNotices compares a file's columns with those of the earlier files, and returns all of them.
func (s *Step) addColumnNotices(file executor.LoadedFile, known []string) []string {
	knownFields, own := executor.NewFields(sql.Varchar, known...), executor.NewFields(sql.Varchar, file.Columns...)
	merged := ws.Merge(knownFields, own)
	if len(known) == 0 || len(own) == 0 {
		return ws.NamesOf(merged)
	}
	add := func(kind NoticeKind, fields []sql.Field, predicate string) {
		for _, field := range fields {
			detail := "the column " + field.Name + " " + predicate
			s.Notices = append(s.Notices, Notice{
				Kind: kind, File: file.Path, Column: field.Name, Rows: file.RowCount, Detail: detail,
			})
		}
	}
	add(ColumnAdded, merged[len(known):], "is new")
	add(ColumnMissing, ws.Merge(own, knownFields)[len(own):], "is missing, so it is NULL in these rows")
	return ws.NamesOf(merged)
}
