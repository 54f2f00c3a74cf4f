package exec

import (
	"cmp"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/keys"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// A buildSide is the rows in which a hash join looks up.
type buildSide struct {
	*relation
	cols        []*plan.Col
	avoidsIndex bool // its keys are hashed by value
}

func (p *pipeline) build(cols []*plan.Col) (*buildSide, error) {
	cols = p.offered(cols)
	r, err := p.collect(cols, nil, plan.NoLimit)
	return &buildSide{relation: r, cols: cols}, err
}

func (s *buildSide) has(col *plan.Col) bool { return slices.Contains(s.cols, col) }

// equiKeys is a join's conditions, with the equalities between its two sides set apart.
type equiKeys struct {
	conds       []*plan.Expr // the equalities
	left, right []*plan.Expr
	nullEqual   []bool
	rest        []*plan.Expr
}

func splitKeys(conds []*plan.Expr, isLeft, isRight func(*plan.Col) bool) (k equiKeys) {
	for _, cond := range conds {
		if left, right, ok := cond.EquiJoin(isLeft, isRight); ok {
			k.conds, k.left, k.right = append(k.conds, cond), append(k.left, left), append(k.right, right)
			k.nullEqual = append(k.nullEqual, cond.Name == string(sql.NotDistinct))
		} else {
			k.rest = append(k.rest, cond)
		}
	}
	return k
}

// A hashJoin matches a pipeline's rows with those of a build side. Without keys, it tries every pair.
type hashJoin struct {
	equiKeys
	side      *buildSide
	index     *keys.Index
	buildKeys []vector.Vector // until the join is added to a pipeline
	band      *bandIndex      // narrows the pairs of a join without keys, if not nil
	batch     int

	kind     plan.JoinKind
	probe    []output
	residual selector // nil for none
	found    rowSet   // the rows of the side that have matched, if the others are needed
}

func (p *pipeline) newHashJoin(side *buildSide, conds []*plan.Expr) (*hashJoin, error) {
	j := &hashJoin{equiKeys: splitKeys(conds, p.has, side.has), side: side, batch: p.x.Batch}
	over := p.x.scan(side.relation, side.cols)
	for i := 0; i < len(j.left) && !side.avoidsIndex; i++ {
		if err := j.recode(p, over, i); err != nil {
			return nil, err
		}
	}
	r, err := over.collect(nil, over.outputs(j.right), plan.NoLimit)
	if err != nil {
		return nil, err
	}
	if j.buildKeys = r.vectors(); len(j.left) == 0 {
		j.band = p.newBandIndex(side, j.rest)
	}
	j.index, err = p.x.newIndex(side.rows, j.buildKeys, j.nullEqual)
	if err == nil && len(j.buildKeys) > 0 && p.rows > float64(skipGain*side.rows) && j.fanOut(p) < maxBloomFanOut {
		j.index.AddBloomFilter(j.buildKeys[0])
	}
	return j, err
}

// maxBloomFanOut is the share of matching rows below which a Bloom filter saves more lookups than it adds.
const maxBloomFanOut = 0.3

// recode replaces a cached key by its codes, so that no query after the first hashes its values.
func (j *hashJoin) recode(probe, build *pipeline, key int) error {
	left, right := probe.bound[j.left[key].Col], build.bound[j.right[key].Col]
	if left.column == nil || right.column == nil || right.column.IsCompact() || probe.x.postponesCoding(right.column, float64(j.side.rows)) {
		return nil
	}
	ofLeft, ofRight, exact, err := column.SharedCoding(probe.x.Job, left.column, right.column)
	if ofLeft == nil || j.nullEqual[key] && !exact && right.column.MayBeNull() {
		return err
	}
	j.left[key], j.right[key] = probe.codesOf(left.part, ofLeft), build.codesOf(right.part, ofRight)
	return nil
}

// sampleRows is how many keys are looked up to foresee the size of a join.
const sampleRows = 256

// fanOut estimates the matches for each row of the pipeline.
func (j *hashJoin) fanOut(p *pipeline) float64 {
	each := float64(j.side.rows) / float64(max(j.index.Keys(), 1))
	part, columns := p.stored(j.left)
	if columns == nil || p.parts[part].size < 4*sampleRows {
		return each
	}
	rows, values := make([]int32, sampleRows), make([]vector.Vector, len(columns))
	for i := range rows {
		rows[i] = int32(i * (p.parts[part].size / sampleRows))
	}
	for i, c := range columns {
		values[i] = c.Read(nil, column.Listed(rows, false))
	}
	places, _ := j.index.Find(nil, sampleRows, values)
	return each * (float64(len(places)) + 0.5) / sampleRows
}

// addTo makes the join the pipeline's next stage. With keepSide, the side's rows that match nothing follow at the end.
func (j *hashJoin) addTo(p *pipeline, kind plan.JoinKind, mark *plan.Col, keepSide bool) {
	if kind == plan.Each {
		j.reduce(p, j.left)
	}
	j.kind, j.probe, j.buildKeys = kind, p.outputs(j.left), nil
	if j.band != nil {
		j.band.compileProbes(p)
	}
	before, rows := slices.Clone(p.parts), p.rows
	p.addStage(j.match)
	p.rows *= j.fanOut(p)
	p.addStored(j.side.relation, j.side.cols)
	if len(j.rest) > 0 {
		j.residual, p.compiled = p.selector(plan.Combine(plan.And, j.rest...)), nil
	}
	switch kind {
	case plan.Each:
	case plan.Mark:
		for _, col := range j.side.cols {
			delete(p.bound, col)
		}
		p.parts, p.rows = p.parts[:len(before)], rows
		p.addComputed(mark)
	default:
		p.parts[len(before)].optional, p.rows = true, max(p.rows, rows)
	}
	if keepSide {
		for i := range before {
			p.parts[i].optional = true
		}
		p.rows, j.found = p.rows+float64(j.side.rows), newRowSet(j.side.rows)
		p.tails = append(p.tails, tail{len(p.stages) - 1, func(morsel int, push sink) error { return j.unmatched(p.x, before, morsel, push) }})
	}
}

func (j *hashJoin) unmatched(x *executor, before []part, morsel int, push sink) error {
	return x.Scan(1, j.side.rows, func(w *work.Worker, _, from, to int) error {
		rows := j.found.appendRows(vector.Alloc[int32](w.Arena, to-from)[:0], from, to, false)
		if len(rows) == 0 {
			return nil
		}
		return push(w, absent(w.Arena, before, len(rows), morsel).with(partRows{rows: column.Listed(rows, false)}))
	})
}

func (j *hashJoin) match(w *work.Worker, b *batch, next sink) error {
	a := w.Arena
	values, err := evaluateAll(a, b, j.probe)
	if err != nil {
		return err
	}
	places, ids := j.index.Find(a, b.n, values)
	var matched []bool
	switch plain := j.residual == nil && j.found == nil; {
	case plain && j.kind == plan.Mark:
		return next(w, b.withVectors(vector.New(boolean, vector.Marks(a, b.n, places), nil)))
	case plain && j.kind != plan.Each && j.index.Unique():
		rows := vector.Spread(a, j.index.OnlyRows(a, ids), places, b.n, int32(j.side.rows))
		return next(w, b.with(partRows{rows: column.Listed(rows, len(places) < b.n)}))
	case j.kind != plan.Each:
		matched = vector.Zeros[bool](a, b.n)
	}
	emit := func(places, rows []int32) error { return j.emit(w, b, places, rows, matched, next) }
	switch {
	case len(places) == 0:
	case j.band != nil:
		err = j.emitPairs(w, places, j.band.findCandidates(a, b), matched, emit)
	case j.index.Unique():
		err = emit(places, j.index.OnlyRows(a, ids))
	default:
		err = j.emitPairs(w, places, j.index.FindRanges(a, ids), matched, emit)
	}
	if err != nil {
		return err
	}
	if j.kind == plan.Mark {
		return next(w, b.withVectors(vector.New(boolean, matched, nil)))
	}
	if alone := vector.Where(a, matched, false); len(alone) > 0 {
		return next(w, b.narrow(a, alone).with(partRows{rows: absentRows(a, j.side.rows, len(alone))}))
	}
	return nil
}

// emitPairs emits, a batch at a time, each places[i] with each row of the side in range i.
func (j *hashJoin) emitPairs(
	w *work.Worker, places []int32, ranges keys.RowRanges, matched []bool, emit func(places, rows []int32) error,
) error {
	left, offsets, n := vector.Alloc[int32](w.Arena, j.batch), vector.Alloc[int32](w.Arena, j.batch), 0
	mark := w.Arena.Mark()
	for i, place := range places {
		for offset, end := ranges.Starts[i], ranges.Ends[i]; offset < end; offset++ {
			left[n], offsets[n] = place, offset
			if n++; n < len(left) {
				continue
			}
			if err := cmp.Or(w.Err(), emit(left, vector.Gather(w.Arena, ranges.Rows, offsets))); err != nil {
				return err
			}
			w.Arena.Release(mark)
			if n = 0; j.kind == plan.Mark && matched[place] {
				break
			}
		}
	}
	if n == 0 {
		return nil
	}
	return emit(left[:n], vector.Gather(w.Arena, ranges.Rows, offsets[:n]))
}

// emit passes on the pairs that meet the rest of the conditions, and notes who has matched.
func (j *hashJoin) emit(w *work.Worker, b *batch, places, rows []int32, matched []bool, next sink) error {
	joined := b.take(w.Arena, places).with(partRows{rows: column.Listed(rows, false)})
	if j.residual != nil {
		passed, err := j.residual(w.Arena, joined)
		if err != nil || len(passed) == 0 {
			return err
		}
		joined, places, rows = joined.narrow(w.Arena, passed), vector.Gather(w.Arena, places, passed), vector.Gather(w.Arena, rows, passed)
	}
	for i := 0; matched != nil && i < len(places); i++ {
		if j.kind == plan.Single && matched[places[i]] {
			return sql.Errorf(sql.CodeInvalid, sql.Pos{}, "%v", errManyRows)
		}
		matched[places[i]] = true
	}
	if j.found != nil {
		j.found.add(rows)
	}
	if j.kind == plan.Mark {
		return nil
	}
	return next(w, joined)
}
