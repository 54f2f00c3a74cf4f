package exec

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/lakecopilot/lakecopilot/internal/engine/column"
	"github.com/lakecopilot/lakecopilot/internal/engine/plan"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// A digit is a coded key with the grouping's keys that its code decides, by their places.
type digit struct {
	*codedKey
	decides map[int]*column.Column
}

// A bundle is coded keys whose codes together fit one integer, as the digits of a number do.
type bundle struct {
	digits []digit
	size   int
}

func addDigits[T int32 | int64](a *vector.Arena, b *batch, digits []digit) ([]T, error) {
	numbers := vector.Alloc[T](a, b.n)
	for d, digit := range digits {
		codes, err := digit.codes(a, b)
		if err != nil {
			return nil, err
		}
		if codes = codes[:len(numbers)]; d == 0 {
			for i, code := range codes {
				numbers[i] = T(code)
			}
			continue
		}
		base := T(digit.size())
		for i, code := range codes {
			numbers[i] = numbers[i]*base + T(code)
		}
	}
	return numbers, nil
}

// dense returns each row's number, for a bundle whose size fits 31 bits.
func (u *bundle) dense(a *vector.Arena, b *batch) ([]int32, error) {
	switch len(u.digits) {
	case 0:
		return zeros[:b.n], nil
	case 1:
		return u.digits[0].codes(a, b)
	default:
		return addDigits[int32](a, b, u.digits)
	}
}

// findConstant returns the number of all the rows of b, if zone maps prove that they have the same.
func (u *bundle) findConstant(a *vector.Arena, b *batch) (number int32, ok bool) {
	for _, digit := range u.digits {
		code, ok := digit.path.FindConstant(a, b.parts[digit.part].rows)
		if !ok {
			return 0, false
		}
		number = number*int32(digit.size()) + code
	}
	return number, true
}

func (u *bundle) evaluate(a *vector.Arena, b *batch) (vector.Vector, error) {
	numbers, err := addDigits[int64](a, b, u.digits)
	return vector.New(bigint, numbers, nil), err
}

// decode sets the columns of u's keys, given the numbers of some groups in pieces.
func (u *bundle) decode[T int32 | int64](job *work.Job, pieces [][]T, columns []*column.Column) error {
	var (
		chunks  [][]T
		offsets = []int{0}
	)
	for _, piece := range pieces {
		for chunk := range slices.Chunk(piece, MaxBatch) {
			chunks, offsets = append(chunks, chunk), append(offsets, offsets[len(chunks)]+len(chunk))
		}
	}
	links, hasNull := make([]*column.Codes, len(u.digits)), make([]atomic.Bool, len(u.digits))
	for d, digit := range u.digits {
		links[d] = column.NewCodes(offsets[len(chunks)], uint64(digit.values.Len()))
	}
	err := job.Run(len(chunks)/4, len(chunks), func(w *work.Worker, c int) error {
		rest, codes := vector.Alloc[T](w.Arena, len(chunks[c])), vector.Alloc[int32](w.Arena, len(chunks[c]))
		copy(rest, chunks[c])
		for d, digit := range slices.Backward(u.digits) {
			splitDigit(rest, codes, T(digit.size()), d == 0)
			if links[d].Set(offsets[c], codes) {
				hasNull[d].Store(true)
			}
		}
		return nil
	})
	for d, digit := range u.digits {
		links[d].HasNull = hasNull[d].Load()
		for index, values := range digit.decides {
			columns[index] = values.Through(links[d])
		}
	}
	return err
}

// splitDigit moves the last digit of each number to codes.
func splitDigit[T int32 | int64](numbers []T, codes []int32, base T, isOnlyDigit bool) {
	codes = codes[:len(numbers)]
	for i, number := range numbers {
		if codes[i] = int32(number); !isOnlyDigit {
			numbers[i], codes[i] = T(uint64(number)/uint64(base)), int32(uint64(number)%uint64(base))
		}
	}
}

// groupKeys is the keys of one grouping: bundles, and then the keys that have to be hashed by value.
type groupKeys struct {
	bundles []*bundle
	others  []output
	places  []int // of the others
}

func (p *pipeline) groupKeys(defs []plan.Def, set []int) (k groupKeys, err error) {
	set = slices.Clone(set)
	for i := 0; i < len(set) && len(set) > 1; i++ {
		row, err := p.rowDigit(defs, set, set[i])
		if err != nil {
			return k, err
		}
		if row != nil {
			k.add(*row)
			set, i = slices.DeleteFunc(set, func(place int) bool { return row.decides[place] != nil }), -1
		}
	}
	for _, place := range set {
		switch key, err := p.codedKey(defs[place].Expr); {
		case err != nil:
			return k, err
		case key != nil:
			k.add(digit{key, map[int]*column.Column{place: key.values}})
		default:
			k.others, k.places = append(k.others, output{defs[place].Col.Type, p.evaluator(defs[place].Expr)}), append(k.places, place)
		}
	}
	return k, nil
}

// compileKeys returns the groupKeys of all the expressions.
func (p *pipeline) compileKeys(exprs []*plan.Expr) (groupKeys, error) {
	defs := make([]plan.Def, len(exprs))
	for i, e := range exprs {
		defs[i] = plan.Def{Col: &plan.Col{Type: e.Type}, Expr: e}
	}
	return p.groupKeys(defs, listIndexes(len(defs)))
}

func listIndexes(n int) []int {
	indexes := make([]int, n)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

func (k *groupKeys) add(d digit) {
	if len(k.bundles) == 0 || k.bundles[len(k.bundles)-1].size > math.MaxInt64/d.size() {
		k.bundles = append(k.bundles, &bundle{size: 1})
	}
	last := k.bundles[len(k.bundles)-1]
	last.digits, last.size = append(last.digits, d), last.size*d.size()
}

// rowDigit groups by a table's row, if one of the keys is unique in that table and others come from
// the same row, as a name does beside its id. Otherwise it returns nil.
func (p *pipeline) rowDigit(defs []plan.Def, set []int, place int) (*digit, error) {
	at, decides := p.bound[defs[place].Expr.Col], map[int]*column.Column{}
	for _, other := range set {
		if b := p.bound[defs[other].Expr.Col]; b.column != nil && b.part == at.part {
			decides[other] = b.column
		}
	}
	var path column.Path
	for key := at.column; key != nil && len(decides) > 1; key = key.Entries {
		if unique, err := key.IsKey(p.x.Job); unique || err != nil {
			return &digit{storedKey(at.part, &column.Coding{Path: path, Values: key}), decides}, err
		}
		path = append(path, key.Codes)
		for other, c := range decides {
			if decides[other] = c.Entries; c.Entries == nil || c.Codes != key.Codes {
				delete(decides, other)
			}
		}
	}
	return nil, nil
}

// Groups may be numbered by their codes, with no hash table, if there are at most fewGroups
// possible, or not many more than there are rows and at most manyGroups. Combinations of keys that outnumber the rows
// are mostly unused, and may be at most maxSparseGroups.
const (
	fewGroups       = 1 << 10
	manyGroups      = 1 << 24
	maxSparseGroups = 1 << 18
)

// denseBundle returns the bundle that numbers the groups, or nil if they need a hash table.
func (k groupKeys) denseBundle(rows float64) *bundle {
	switch {
	case len(k.others) > 0 || len(k.bundles) > 1:
		return nil
	case len(k.bundles) == 0:
		return &bundle{size: 1}
	case float64(k.bundles[0].size) > min(max(fewGroups, 4*rows), manyGroups):
		return nil
	case len(k.bundles[0].digits) > 1 && float64(k.bundles[0].size) > max(rows, maxSparseGroups):
		return nil
	default:
		return k.bundles[0]
	}
}

func (k groupKeys) hashed() (outputs []output) {
	for _, u := range k.bundles {
		outputs = append(outputs, output{bigint, u.evaluate})
	}
	return append(outputs, k.others...)
}
