package cluster

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/files"
	"github.com/lakecopilot/lakecopilot/internal/files/text"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	ws "github.com/lakecopilot/lakecopilot/internal/workspace"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
)

// A loading reads raw files on a cluster. The systems' own CSV and JSON readers pad short lines,
// respell numbers and count no lines, so it has them read plain lines and splits those in SQL.
//
// Its relation split has a row for each line: file, the place in files; line, its number; body, its
// text; parts, its values as written; keys, theirs in JSON; and shape, one of the shapes.
type loading struct {
	*Executor
	files    []outlinedFile
	namer    *executor.ColumnNamer
	split    *cte
	cleanups []string
}

type outlinedFile struct {
	executor.RawFile
	*text.Outline
	place   int
	columns []rawColumn
}

type rawColumn struct{ name, value string }

// The shapes of a line. The systems can neither read nor safely reject one of the last two.
const (
	wholeLine      = "'whole'"
	blankLine      = "'blank'"
	malformedLine  = "'malformed'"
	openQuoteLine  = "'has a quote that does not close at the end of a field on that line, as when a value holds a line break'"
	unsureJSONLine = "'repeats a key, or has a nested value that is too deep or not strict JSON'"
)

// Load implements executor.Executor.
func (r *Executor) Load(
	ctx context.Context, name string, raw executor.RawFiles,
) (executor.Relation, []executor.FileContent, error) {
	l := &loading{Executor: r, namer: raw.Namer}
	for i, file := range raw.Files {
		outline, err := files.Outline(ctx, raw.Store, file.Name, raw.Options)
		switch {
		case err != nil:
			return executor.Relation{}, nil, err
		case outline == nil:
		case outline.Compressed != strings.HasSuffix(file.Name, ".gz"):
			return executor.Relation{}, nil,
				fmt.Errorf("%s: %s takes a file for gzip if and only if its name ends in .gz", file.Path, r.dialect)
		default:
			l.files = append(l.files, outlinedFile{RawFile: file, Outline: outline, place: i})
		}
	}
	if len(l.files) > 0 {
		for _, step := range []func(context.Context) error{l.splitLines, l.verify, l.findCSVColumns, l.findJSONColumns,
			l.refuseUnsure} {
			if err := step(ctx); err != nil {
				return executor.Relation{}, nil, err
			}
		}
	}
	var fields []sql.Field
	contents := make([]executor.FileContent, len(raw.Files))
	for _, file := range l.files {
		content := &contents[file.place]
		for _, column := range file.columns {
			content.Columns = append(content.Columns, column.name)
		}
		fields = ws.Merge(fields, executor.NewFields(sql.Varchar, content.Columns...))
	}
	if len(l.files) == 0 {
		loaded, err := r.Define(ctx, name, ws.Literal(executor.LineageFields, nil))
		return loaded, contents, err
	}
	bronze, err := r.store(ctx, name, l.bronze(fields, raw))
	if err != nil {
		return executor.Relation{}, nil, err
	}
	r.relations[name] = bronze
	loaded := executor.Relation{Name: name, Fields: bronze.fields}
	counts, err := l.ask(ctx, "file, count(*)", "WHERE shape <> "+blankLine+" GROUP BY file")
	for _, row := range counts {
		contents[row.Int(0)].RowCount = row.Int(1)
		loaded.RowCount += row.Int(1)
	}
	return loaded, contents, err
}

// byFile writes a value that depends on a line's file. Files with the same value share a branch.
func (l *loading) byFile(value func(outlinedFile) string) string {
	places := map[string][]string{}
	for _, file := range l.files {
		v := value(file)
		places[v] = append(places[v], formatInt(int64(file.place)))
	}
	values := slices.Sorted(maps.Keys(places))
	if len(values) == 1 {
		return "(" + values[0] + ")"
	}
	return "CASE " + ws.Each(values, " ",
		func(v string) string { return "WHEN file IN (" + strings.Join(places[v], ", ") + ") THEN " + v }) + " END"
}

// byFormat is byFile for a value that CSV and JSON each write in their own way.
func (l *loading) byFormat(csv func(*text.CSVOutline) string, json string) string {
	return l.byFile(func(file outlinedFile) string {
		if file.CSV == nil {
			return json
		}
		return csv(file.CSV)
	})
}

func (l *loading) splitLines(ctx context.Context) (err error) {
	defer func() {
		for _, statement := range l.cleanups {
			// What is left is an empty definition, under a name that no later run uses.
			_ = l.Engine.Exec(context.WithoutCancel(ctx), statement)
		}
	}()
	folders := map[string][]outlinedFile{}
	for _, file := range l.files {
		folder := l.location(path.Dir(file.Path))
		folders[folder] = append(folders[folder], file)
	}
	var scans []string
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		scan := l.sparkLines(folder, folders[folder])
		if l.dialect == sql.Trino {
			if scan, err = l.trinoLines(ctx, folder, folders[folder]); err != nil {
				return fmt.Errorf("reading %s through the Hive catalog %s: %w", folder, l.FilesCatalog, err)
			}
		}
		scans = append(scans, scan)
	}
	noKeys := "split('', ',')"
	query := fmt.Sprintf("SELECT *, %s AS shape FROM (SELECT *, %s AS parts, %s AS keys FROM (%s) AS scanned WHERE line >= %s) AS parted",
		l.byFormat(l.csvShape, l.jsonShape()), l.byFormat(l.csvParts, l.jsonParts(2)),
		l.byFormat(func(*text.CSVOutline) string { return noKeys }, l.jsonParts(1)),
		strings.Join(scans, " UNION ALL "),
		l.byFile(func(file outlinedFile) string { return formatInt(file.FirstLine) }))
	l.split, err = l.storeBy(ctx, l.execInOrder, "lines",
		l.newCTE(executor.NewFields(sql.Null, "file", "line", "body", "parts", "keys", "shape"), query))
	return err
}

// execInOrder has Trino read each file in one piece and pass it on through one thread, which keeps its
// lines in order. If Trino or its rules refuse those settings, the order is left to chance and to verify.
func (l *loading) execInOrder(ctx context.Context, statement string) error {
	engine, ok := l.Engine.(interface {
		ExecWith(ctx context.Context, statement string, properties ...string) error
	})
	if ok && l.dialect == sql.Trino {
		err := engine.ExecWith(ctx, statement, "task_concurrency=1", l.FilesCatalog+".max_split_size=1TB",
			l.FilesCatalog+".max_initial_split_size=1TB")
		if err == nil || !strings.Contains(strings.ToLower(err.Error()), "session property") {
			return err
		}
	}
	return l.Engine.Exec(ctx, statement)
}

// location is the cluster's name for a folder.
func (l *loading) location(folder string) string {
	switch {
	case filepath.IsAbs(filepath.FromSlash(folder)):
	case l.Files != "":
		folder = strings.TrimSuffix(strings.TrimSuffix(l.Files, "/")+"/"+folder, "/.")
	default:
		folder = path.Join(filepath.ToSlash(l.dir), folder)
	}
	if l.dialect == sql.Trino && !strings.Contains(folder, "://") {
		return "file://" + folder
	}
	return folder
}

func (l *loading) placeOf(name string, files []outlinedFile, prefix string) string {
	return "CASE " + name + ws.Each(files, "", func(file outlinedFile) string {
		return fmt.Sprintf(" WHEN %s THEN %d", l.text(prefix+path.Base(file.Path)), file.place)
	}) + " END"
}

var globEscapes = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`, `,`, `\,`)

func (l *loading) sparkLines(folder string, files []outlinedFile) string {
	pattern := globEscapes.Replace(folder) + "/{" +
		ws.Each(files, ",", func(file outlinedFile) string { return globEscapes.Replace(path.Base(file.Path)) }) + "}"
	return fmt.Sprintf(`SELECT file, CAST(row_number() OVER (PARTITION BY file ORDER BY block, id) AS BIGINT) AS line, body
		FROM (SELECT %s AS file, _metadata.file_block_start AS block, %s AS id, value AS body FROM text.%s) AS blocks`,
		l.placeOf("url_decode(replace(_metadata.file_name, '+', '%2B'))", files, ""), l.number, l.name(pattern))
}

// trinoLines defines a table over a folder, whose one column is the whole line. Dropping it leaves the files.
func (l *loading) trinoLines(ctx context.Context, folder string, files []outlinedFile) (string, error) {
	schema := l.name(l.FilesCatalog) + "." + l.name(l.SchemaPrefix+"pipeline_files")
	l.serial++
	table := fmt.Sprintf("%s.%s_%d", schema, l.attempt, l.serial)
	if err := l.Engine.Exec(ctx, "CREATE SCHEMA IF NOT EXISTS "+schema); err != nil {
		return "", err
	}
	l.cleanups = append(l.cleanups, "DROP TABLE IF EXISTS "+table)
	err := l.Engine.Exec(ctx, fmt.Sprintf(`CREATE TABLE %s (body VARCHAR)
		WITH (format = 'TEXTFILE', textfile_field_separator = U&'\000A', null_format = U&'\000A', external_location = %s)`, table, l.text(folder)))
	paths := ws.Each(files, ", ", func(file outlinedFile) string { return l.text(folder + "/" + path.Base(file.Path)) })
	return fmt.Sprintf(`SELECT %s AS file, row_number() OVER (PARTITION BY "$path") AS line, body FROM %s WHERE "$path" IN (%s)`,
		l.placeOf(`"$path"`, files, folder+"/"), table, paths), err
}

func (l *loading) ask(ctx context.Context, items, clauses string) ([]ws.Row, error) {
	return l.query(ctx, with(l.split)+"SELECT "+items+" FROM "+l.split.name()+" "+clauses)
}

// verify holds the lines that the cluster read against the files here. Their order matters, since the
// last of two duplicates wins, and Trino promises none.
func (l *loading) verify(ctx context.Context) error {
	crc := fmt.Sprintf("crc32("+l.bytes+") %% %d", "body", text.ChecksumModulus)
	rows, err := l.ask(ctx, fmt.Sprintf("file, count(*), sum(%[1]s), sum(%[1]s * (line %% %[2]d) %% %[2]d)", crc,
		text.ChecksumModulus), "GROUP BY file")
	if err != nil {
		return err
	}
	read := map[int]text.Checksum{}
	for _, row := range rows {
		read[int(row.Int(0))] = text.Checksum{Lines: row.Int(1), Content: row.Int(2), Order: row.Int(3)}
	}
	for _, file := range l.files {
		got, want := read[file.place], file.Checksum
		if got == want {
			continue
		}
		advice := "it must see the same file, unchanged during the run"
		if l.dialect == sql.Trino && got.Lines == want.Lines {
			advice += ", and read it in order, for which it must allow the session properties task_concurrency, max_split_size and max_initial_split_size"
		}
		return fmt.Errorf("%s: the %d lines that %s read in %s are not the %d that it has here; %s",
			file.Path, got.Lines, l.dialect, l.location(path.Dir(file.Path)), want.Lines, advice)
	}
	return nil
}

func (l *loading) refuseUnsure(ctx context.Context) error {

	rows, err := l.ask(ctx, "file, line, shape",
		"WHERE shape IN ("+openQuoteLine+", "+unsureJSONLine+") ORDER BY 1, 2 LIMIT 1")
	if err != nil || len(rows) == 0 {
		return err
	}
	return fmt.Errorf("%s: line %s %s; %w", l.file(rows[0].Int(0)).Path, rows[0][1], rows[0][2], text.ErrNotPlain)
}

func (l *loading) file(place int64) *outlinedFile {
	return &l.files[slices.IndexFunc(l.files, func(file outlinedFile) bool { return int64(file.place) == place })]
}

// bronze selects the files' columns and the lineage.
func (l *loading) bronze(fields []sql.Field, raw executor.RawFiles) *cte {
	var values []string
	for _, field := range fields {
		values = append(values, "CASE WHEN shape = "+wholeLine+" THEN "+l.byFile(func(file outlinedFile) string {
			if i := slices.IndexFunc(file.columns,
				func(c rawColumn) bool { return strings.EqualFold(c.name, field.Name) }); i >= 0 {
				return file.columns[i].value
			}
			return "NULL"
		})+" END")
	}
	values = append(values, l.byFile(func(file outlinedFile) string { return l.text(file.Path) }), "line",
		formatInt(raw.Run),
		l.text(raw.Time.UTC().Format("2006-01-02 15:04:05.000000")), "CASE WHEN shape = "+malformedLine+
			" THEN body END",
		"CASE WHEN shape = "+malformedLine+" THEN "+l.byFormat(l.csvReason, l.jsonReason())+" END")
	fields = slices.Concat(fields, executor.LineageFields)
	for i, field := range fields {
		values[i] = l.cast(values[i], field.Type) + " AS " + l.name(field.Name)
	}
	return l.newCTE(fields, "SELECT "+strings.Join(values, ", ")+" FROM "+l.split.name()+" WHERE shape <> "+blankLine,
		l.split)
}
