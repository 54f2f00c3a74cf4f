package model

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// Limits on the values that are kept in memory.
const (
	MaxValues      = 10_000 // of one column; past it, none is kept, and phrases are looked up by a query
	MaxValueLength = 120    // longer text is prose, not a name
	fewValues      = 200    // up to here, values are categories, whose plurals are understood
)

// Values indexes the distinct values of a column by their words.
type Values struct {
	All     []string // sorted
	TooMany bool     // the column has more than MaxValues, and All is empty
	Longest int      // the most words in a value

	keys     []string         // of All, by words.Key
	first    map[string]int32 // the first value with each key
	variants map[string][]string
	stems    map[string][]string // by words.StemKey
	synonyms map[string][]string // likewise
}

// Values returns a field's distinct values, as text.
func (m *Model) Values(ctx context.Context, f Field) (*Values, error) {
	if f.Part != nil {
		return partValues[f.Part], nil
	}
	column := f.Column
	if sample, err := m.sampleTable(ctx, column.Table); err != nil ||
		sample.distinctCounts[column.Def.Name] > MaxValues {
		return &Values{TooMany: true}, err
	}
	name := Name(column.Def.Name)
	text := "CAST(" + name + " AS VARCHAR)"
	query := "SELECT " + text + " FROM (SELECT DISTINCT " + name + " FROM " + column.Table.SQL() +
		") AS found WHERE length(" +
		text + ") BETWEEN 1 AND " + strconv.Itoa(MaxValueLength) + " LIMIT " + strconv.Itoa(MaxValues+1)
	return remember(ctx, m.facts, query, []*Table{column.Table}, func(rows [][]string) *Values {
		if len(rows) > MaxValues {
			return &Values{TooMany: true}
		}
		return newValues(slices.Concat(rows...), column.Def.Values, len(rows) <= fewValues)
	})
}

// sampleRowCount is the number of rows from which a column is found to have more than MaxValues without a full scan.
const sampleRowCount = 2 * MaxValues

// A tableSample has the number of distinct values of each text column in the first sampleRowCount rows.
type tableSample struct{ distinctCounts map[string]int }

func (m *Model) sampleTable(ctx context.Context, table *Table) (tableSample, error) {
	columns := lists.Filter(table.Columns, (*Column).IsText)
	if len(columns) == 0 {
		return tableSample{}, nil
	}
	names := lists.Map(columns, func(column *Column) string { return Name(column.Def.Name) })
	query := "SELECT CAST(count(DISTINCT " + strings.Join(names, ") AS VARCHAR), CAST(count(DISTINCT ") +
		") AS VARCHAR) FROM (SELECT " +
		strings.Join(names, ", ") + " FROM " + table.SQL() + " LIMIT " + strconv.Itoa(sampleRowCount) + ") AS sampled"
	return remember(ctx, m.facts, query, []*Table{table}, func(rows [][]string) tableSample {
		sample := tableSample{map[string]int{}}
		for i, count := range slices.Concat(rows...) {
			sample.distinctCounts[columns[i].Def.Name], _ = strconv.Atoi(count) // 0 leads to a full scan
		}
		return sample
	})
}

var partValues = func() map[*Part]*Values {
	values := map[*Part]*Values{}
	for _, part := range Parts {
		values[part] = newValues(slices.Clone(part.Values), nil, true)
	}
	return values
}()

func newValues(all []string, synonyms map[string][]string, areFew bool) *Values {
	slices.Sort(all)
	v := &Values{
		All: all, keys: make([]string, len(all)), first: make(map[string]int32, len(all)),
		variants: map[string][]string{}, stems: map[string][]string{}, synonyms: map[string][]string{},
	}
	for i, value := range all {
		list := words.Split(value)
		key := words.Key(list)
		v.keys[i], v.Longest = key, max(v.Longest, len(list))
		if _, seen := v.first[key]; seen {
			v.variants[key] = append(v.variants[key], value)
		} else {
			v.first[key] = int32(i)
		}
		if areFew {
			v.stems[words.StemKey(list)] = append(v.stems[words.StemKey(list)], value)
			for _, other := range otherNames(list, len(all)) {
				v.stems[other] = append(v.stems[other], value)
			}
		}
	}
	for _, value := range slices.Sorted(maps.Keys(synonyms)) {
		for _, synonym := range synonyms[value] {
			list, key := words.Split(synonym), words.Key(words.Split(value))
			v.addSynonym(list, v.spelled(key))
			if short := initials(list); len(short) > 1 && strings.HasPrefix(key, short) { // "US", where USA is "United States"
				v.addSynonym(words.Split(short), v.spelled(key))
			}
		}
	}
	return v
}

var (
	titles = words.NewSet("dr prof professor mr mrs ms")
	sexes  = map[string][]string{"f": {"female", "woman"}, "female": {"woman"}, "m": {"male", "man"}, "male": {"man"}}
)

// otherNames returns the keys of what else plain English calls a value, in a column that has so many.
func otherNames(value []words.Word, among int) []string {
	switch {
	case len(value) > 1 && titles[value[0].Text]:
		return []string{words.StemKey(value[1:])}
	case len(value) == 1 && (len(value[0].Text) > 1 || among == 2):
		return sexes[value[0].Text]
	}
	return nil
}

func initials(list []words.Word) (letters string) {
	for _, word := range list {
		letters += word.Text[:min(1, len(word.Text))]
	}
	return letters
}

func (v *Values) addSynonym(synonym []words.Word, values []string) {
	key := words.StemKey(synonym)
	v.Longest = max(v.Longest, len(synonym))
	for _, value := range values {
		if !slices.Contains(v.synonyms[key], value) {
			v.synonyms[key] = append(v.synonyms[key], value)
		}
	}
}

func (v *Values) spelled(key string) []string {
	if i, ok := v.first[key]; ok {
		return append([]string{v.All[i]}, v.variants[key]...)
	}
	return nil
}

// AreFew reports whether the values are categories rather than names.
func (v *Values) AreFew() bool { return !v.TooMany && len(v.All) <= fewValues }

// Has reports whether the column holds exactly that text.
func (v *Values) Has(value string) bool {
	_, found := slices.BinarySearch(v.All, value)
	return found
}

// Find returns the values that a phrase with that words.Key and words.StemKey stands for. Several are
// returned where they differ only in case, accents or punctuation, or share a synonym.
func (v *Values) Find(key, stemKey string) []string {
	if values := v.spelled(key); values != nil {
		return values
	}
	if values := v.synonyms[stemKey]; values != nil {
		return values
	}
	return v.stems[stemKey]
}

// Keys yields each value, after its key or that of a synonym.
func (v *Values) Keys() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i, key := range v.keys {
			if !yield(key, v.All[i]) {
				return
			}
		}
		for key, values := range v.synonyms {
			if !yield(key, values[0]) {
				return
			}
		}
	}
}

// Search returns the values that hold the text, whatever its case and accents.
func (v *Values) Search(text string) []string {
	list := words.Split(text)
	key, named := words.Key(list), v.Find(words.Key(list), words.StemKey(list))
	found := slices.Clone(named)
	for i, other := range v.keys {
		if strings.Contains(other, key) && !slices.Contains(named, v.All[i]) {
			found = append(found, v.All[i])
		}
	}
	return found
}
