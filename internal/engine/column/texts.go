package column

import (
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/swar"
)

// packedTexts is a column's text in the runs in which it was loaded, so that it is copied only once.
type packedTexts struct {
	runs    []textRun
	runAt   []int32 // the run of every runStep'th row
	hasNull bool
	isASCII bool
}

const runStep = 256

// A textRun is at most a batch of strings, end to end.
type textRun struct {
	first   int // its row in the column
	data    string
	offsets []int32 // one more than it has rows
	nulls   []bool
	isASCII bool
}

// packTexts copies a vector's text.
func packTexts(v vector.Vector) (textRun, error) {
	values, err := vector.ToArrow(v)
	if err != nil {
		return textRun{}, err
	}
	return copyTexts(values, &slabAllocator{}), nil
}

// copyTexts is packTexts for an array of strings or bytes with 32-bit offsets.
func copyTexts(values arrow.Array, slabs *slabAllocator) textRun {
	stored := arrow.GetOffsets[int32](values.Data(), 1)
	start, end := stored[0], stored[len(stored)-1]
	offsetBytes := arrow.Int32SizeBytes * len(stored)
	buffer := slabs.allocate(offsetBytes + int(end-start))
	run := textRun{offsets: arrow.GetData[int32](buffer[:offsetBytes]), nulls: vector.ArrowNulls(nil, values)}
	if data := buffer[offsetBytes:]; end > start {
		copy(data, values.Data().Buffers()[2].Bytes()[start:end])
		run.data = unsafe.String(&data[0], len(data))
	}
	if copy(run.offsets, stored); start != 0 {
		for i := range run.offsets {
			run.offsets[i] -= start
		}
	}
	run.isASCII = swar.IsASCIIString(run.data)
	return run
}

func (r *textRun) end() int { return r.first + len(r.offsets) - 1 }

// textColumn lays runs end to end.
func textColumn(t sql.Type, runs []textRun) *Column {
	c := &Column{Type: t, texts: &packedTexts{runs: runs, isASCII: true}}
	for i := range runs {
		runs[i].first = c.rows
		for c.rows = runs[i].end(); len(c.texts.runAt)*runStep < c.rows; {
			c.texts.runAt = append(c.texts.runAt, int32(i))
		}
		c.texts.hasNull = c.texts.hasNull || slices.Contains(runs[i].nulls, true)
		c.texts.isASCII = c.texts.isASCII && runs[i].isASCII
	}
	return c
}

func (p *packedTexts) bytes() int64 {
	size := 4*len(p.runAt) + len(p.runs)*int(unsafe.Sizeof(textRun{}))
	for _, run := range p.runs {
		size += len(run.data) + 4*len(run.offsets) + len(run.nulls)
	}
	return int64(size)
}

func (p *packedTexts) runOf(row int) *textRun {
	i := p.runAt[uint(row)/runStep]
	for row >= p.runs[i].end() {
		i++
	}
	return &p.runs[i]
}

func (p *packedTexts) read(a *vector.Arena, t sql.Type, rows Rows) vector.Vector {
	values := vector.Alloc[string](a, rows.N)
	v := vector.New(t, values, nil)
	if p.hasNull {
		v.Nulls = vector.Zeros[bool](a, rows.N)
	}
	if rows.List == nil {
		v.IsASCII = p.readRange(rows.From, values, v.Nulls)
		return v
	}
	v.IsASCII = p.isASCII
	for i, row := range rows.List {
		run := p.runOf(rows.From + int(row))
		index := rows.From + int(row) - run.first
		if values[i] = run.data[run.offsets[index]:run.offsets[index+1]]; p.hasNull && run.nulls != nil {
			v.Nulls[i] = run.nulls[index]
		}
	}
	return v
}

// readRange fills values, and nulls unless it is nil, with consecutive rows. It reports whether their runs are ASCII.
func (p *packedTexts) readRange(firstRow int, values []string, nulls []bool) (isASCII bool) {
	isASCII = true
	for filled := 0; filled < len(values); {
		run := p.runOf(firstRow + filled)
		index := firstRow + filled - run.first
		out := values[filled:min(len(values), run.end()-firstRow)]
		data, start := run.data, run.offsets[index]
		for i, end := range run.offsets[index+1:][:len(out)] {
			out[i], start = data[start:end], end
		}
		if nulls != nil && run.nulls != nil {
			copy(nulls[filled:], run.nulls[index:][:len(out)])
		}
		filled, isASCII = filled+len(out), isASCII && run.isASCII
	}
	return isASCII
}
