package text

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/sync/errgroup"

	"github.com/lakecopilot/lakecopilot/internal/files/csv"
	"github.com/lakecopilot/lakecopilot/internal/files/infer"
	"github.com/lakecopilot/lakecopilot/internal/files/json"
	"github.com/lakecopilot/lakecopilot/internal/files/record"
	"github.com/lakecopilot/lakecopilot/internal/source"
)

// A table is one or more text files whose rows have been counted and whose columns have been typed.
type table struct {
	schema     *arrow.Schema
	converters []infer.Converter
	rowCount   int64
	textSizes  map[string]int64 // by the key of a column's name
	parts      []source.Part
}

func (t *table) Schema() *arrow.Schema                        { return t.schema }
func (t *table) Parts(context.Context) ([]source.Part, error) { return t.parts, nil }

// Open reads whole files, with bounded memory, and returns them as one table, whose columns are matched by name.
// A malformed line fails the table. A column that is ambiguous, or that does not fit its declared type, fails
// only the reads of it.
func Open(ctx context.Context, files []File, options Options) (source.Table, error) {
	s, err := options.compile()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files[0].Name, err)
	}
	return openTable(ctx, files, s)
}

// lineBits is the width of a line number in a profile. The index of the line's file is above it.
const lineBits = 40

// maxConcurrentFiles hides the latency of small files. Each file is already parsed on all cores.
const maxConcurrentFiles = 4

func openTable(ctx context.Context, files []File, s *compiledOptions) (source.Table, error) {
	t := &table{textSizes: map[string]int64{}}
	surveys := make([]fileSurvey, len(files))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(maxConcurrentFiles)
	for i, file := range files {
		group.Go(func() error {
			surveys[i] = fileSurvey{table: t, lineOffset: int64(i) << lineBits, textSizes: map[string]int64{}}
			err := file.scan(groupCtx, s, func(f *detectedFile,
				in *record.Stream) error {
				return surveys[i].run(groupCtx, f, in)
			})
			if len(files) > 1 && errors.Is(err, record.ErrEmpty) {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var columns infer.Profiles
	hints := infer.Table{DescribeLine: func(line int64) string {
		if len(files) == 1 {
			return fmt.Sprint("line ", line)
		}
		return fmt.Sprintf("line %d of %s", line&(1<<lineBits-1), files[line>>lineBits].Name)
	}}
	for _, survey := range surveys {
		columns.Merge(survey.columns.List...)
		for _, p := range survey.parts {
			t.parts, t.rowCount = append(t.parts, p), t.rowCount+p.rowCount
		}
		for key, size := range survey.textSizes {
			t.textSizes[key] += size
		}
		if hints.Separator == 0 || survey.separator == ';' { // which leaves the decimal mark open
			hints.Separator = survey.separator
		}
	}
	hints.RowCount = t.rowCount
	if t.converters = columns.NewConverters(hints, &s.infer); len(t.converters) == 0 {
		return nil, fmt.Errorf("%s: the file has no columns", files[0].Name)
	}
	fields := make([]arrow.Field, len(t.converters))
	for i := range fields {
		fields[i] = t.converters[i].GetArrowField()
	}
	t.schema = arrow.NewSchema(fields, nil)
	return t, nil
}

// A fileSurvey is what the first pass over a file adds to a table.
type fileSurvey struct {
	table      *table
	lineOffset int64
	separator  byte
	columns    infer.Profiles
	textSizes  map[string]int64
	parts      []*part
}

// A blockSurvey is what one block adds to a fileSurvey.
type blockSurvey struct {
	block     storedBlock
	rowCount  int64
	columns   []*infer.Profile
	textSizes []int
}

func (s *fileSurvey) run(ctx context.Context, f *detectedFile, in *record.Stream) error {
	if p, ok := f.parser.(*csv.Parser); ok {
		s.separator = p.Separator()
	}
	surveyBlock := func(b record.Block) (blockSurvey, error) {
		return record.WithBatch(f.parser, b, record.Request{}, func(batch *record.Batch) (blockSurvey, error) {
			result := blockSurvey{block: storedBlock{b, len(b.Text)}, rowCount: int64(len(batch.Lines))}
			result.block.Text, result.block.IsIndexed = "", batch.Index.Width > 0
			result.block.HasSimpleQuotes = result.block.IsIndexed && batch.Index.HasSimpleQuotes
			result.columns = infer.ProfileBatch(batch, s.lineOffset+b.Line, &f.settings.infer)
			for i := range batch.Columns {
				result.textSizes = append(result.textSizes, batch.TextSize(i))
			}
			return result, batch.FirstError()
		})
	}
	err := record.ForEachBlock(ctx, in, f.parser, surveyBlock, func(b blockSurvey) error {
		s.addBlock(f, b, in.Seekable())
		for i, p := range b.columns {
			s.textSizes[record.NameKey(p.Name)] += int64(b.textSizes[i])
		}
		if s.columns.Merge(b.columns...); f.Format.IsJSON() && len(s.columns.List) > json.MaxKeys {
			return json.ErrTooManyKeys
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}

// addBlock adds a block to the last part, or starts the next. A file that is not seekable is one part.
func (s *fileSurvey) addBlock(f *detectedFile, b blockSurvey, isSeekable bool) {
	if b.rowCount == 0 {
		return
	}
	last := len(s.parts) - 1
	if last < 0 || isSeekable && b.block.Offset+int64(b.block.size)-s.parts[last].blocks[0].Offset > partSize {
		s.parts, last = append(s.parts, &part{table: s.table, file: f}), last+1
	}
	p := s.parts[last]
	if p.rowCount += b.rowCount; isSeekable {
		p.blocks = append(p.blocks, b.block)
	}
}
