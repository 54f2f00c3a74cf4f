package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// A ValuePhrase is a range of a question's words that may be a data value.
type ValuePhrase struct {
	Words []words.Word
	Text  string // as typed, with its punctuation
	// IsRare is set if the phrase has a word that is neither general English nor in the catalog, or is quoted.
	// Only such a phrase justifies a scan of a high-cardinality column.
	IsRare bool
}

// A ValueMatch says that a column has the values that a phrase stands for.
type ValueMatch struct {
	PhraseIndex int
	Column      *Column
	Values      []string
}

// FindValues looks the phrases up in the text columns of the tables. A column with at most MaxValues is indexed in
// memory. Any other is searched by a query for the rare phrases, and in a large table only if one of their words
// is in no value found so far.
func (m *Model) FindValues(ctx context.Context, tables []*Table, phrases []ValuePhrase) ([]ValueMatch, error) {
	keys, stemKeys := make([]string, len(phrases)), make([]string, len(phrases))
	for i, phrase := range phrases {
		keys[i], stemKeys[i] = words.Key(phrase.Words), words.StemKey(phrase.Words)
	}
	var matches []ValueMatch
	addMatches := func(column *Column, values *Values) {
		for i, phrase := range phrases {
			if len(phrase.Words) > values.Longest+1 {
				continue
			}
			if found := values.Find(keys[i], stemKeys[i]); found != nil {
				matches = append(matches, ValueMatch{i, column, found})
			}
		}
	}
	var unindexed []*Column
	for _, table := range tables {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, column := range lists.Filter(table.Columns, (*Column).IsText) {
			values, err := m.Values(ctx, Field{Column: column})
			if err != nil {
				return nil, err
			}
			if addMatches(column, values); values.TooMany {
				unindexed = append(unindexed, column)
			}
		}
	}
	rare := lists.Filter(phrases, func(phrase ValuePhrase) bool { return phrase.IsRare })
	if len(rare) == 0 {
		return matches, nil
	}
	isCovered := areRareWordsCovered(phrases, matches)
	for _, column := range unindexed {
		if isCovered {
			if isLarge, err := m.isLargeTable(ctx, column.Table); err != nil {
				return nil, err
			} else if isLarge {
				continue
			}
		}
		values, err := m.searchColumn(ctx, column, rare)
		if err != nil {
			return nil, err
		}
		addMatches(column, values)
	}
	return matches, nil
}

// areRareWordsCovered reports whether each rare phrase of one word is part of a phrase that has a match.
func areRareWordsCovered(phrases []ValuePhrase, matches []ValueMatch) bool {
	return lists.All(phrases, func(phrase ValuePhrase) bool {
		return !phrase.IsRare || len(phrase.Words) > 1 || slices.ContainsFunc(matches, func(match ValueMatch) bool {
			return slices.Contains(phrases[match.PhraseIndex].Words, phrase.Words[0])
		})
	})
}

// largeTableRowCount is the size from which a scan of a table costs more than a second reading is worth.
const largeTableRowCount = 200_000

func (m *Model) isLargeTable(ctx context.Context, table *Table) (bool, error) {
	query := fmt.Sprintf("SELECT 'yes' FROM %s HAVING count(*) > %d", table.SQL(), largeTableRowCount)
	return m.finds(ctx, query, []*Table{table})
}

// maxCandidates bounds the values that one search of a column returns.
const maxCandidates = 1000

// searchColumn returns an index of the values of column that the phrases may stand for.
func (m *Model) searchColumn(ctx context.Context, column *Column, phrases []ValuePhrase) (*Values, error) {
	var patterns []string
	for _, phrase := range phrases {
		patterns = lists.AppendUnique(patterns, buildPattern(phrase.Words))
		for _, value := range slices.Sorted(maps.Keys(column.Def.Values)) {
			if slices.ContainsFunc(column.Def.Values[value], func(synonym string) bool {
				return words.StemKey(words.Split(synonym)) == words.StemKey(phrase.Words)
			}) {
				patterns = lists.AppendUnique(patterns, buildPattern(words.Split(value)))
			}
		}
	}
	pattern := "^" + gapPattern + "(?:" + strings.Join(patterns, "|") + ")$"
	return m.selectCandidates(ctx, column, "regexp_matches(lower("+writeText(column)+"), "+Text(pattern)+")")
}

func writeText(column *Column) string {
	if column.IsText() {
		return Name(column.Def.Name)
	}
	return "CAST(" + Name(column.Def.Name) + " AS VARCHAR)"
}

// selectCandidates returns an index of the shortest values of column that pass predicate.
func (m *Model) selectCandidates(ctx context.Context, column *Column, predicate string) (*Values, error) {
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s GROUP BY %[1]s HAVING length(%[1]s) BETWEEN 1 AND %[4]d "+
		"ORDER BY length(%[1]s), 1 LIMIT %[5]d", writeText(column), column.Table.SQL(), predicate, MaxValueLength,
		maxCandidates)
	return remember(ctx, m.facts, query, []*Table{column.Table}, func(rows [][]string) *Values {
		return newValues(slices.Concat(rows...), column.Def.Values, false)
	})
}

// gapPattern matches what words.Key drops between letters, and more.
const gapPattern = `[^0-9a-z]*`

// buildPattern returns a regular expression that matches, among others, the lower-case texts with the key of list.
func buildPattern(list []words.Word) string {
	var pattern strings.Builder
	for _, word := range list {
		pattern.WriteString("(?:")
		for text := word.Text; text != ""; {
			_, size := utf8.DecodeRuneInString(text)
			letters := matchLetter(text[:size])
			if pair := text[:min(2, len(text))]; len(pair) == 2 && getLetterVariants()[pair] != "" { // such as ß for ss
				letters, size = "(?:"+letters+gapPattern+matchLetter(pair[1:])+"|["+getLetterVariants()[pair]+"])", 2
			}
			pattern.WriteString(letters + gapPattern)
			text = text[size:]
		}
		if pattern.WriteString(")"); word.Text == "and" || word.Text == "percent" || word.Text == "number" {
			pattern.WriteString("?") // the value may have a symbol, which a gap matches
		}
		pattern.WriteString("(?:s" + gapPattern + ")?") // a possessive
	}
	return pattern.String()
}

func matchLetter(letter string) string {
	if variants := getLetterVariants()[letter]; variants != "" {
		return "[" + letter + variants + "]"
	}
	return regexp.QuoteMeta(letter)
}

// getLetterVariants maps a folded letter, or pair of letters, to the lower-case letters that fold to it.
var getLetterVariants = sync.OnceValue(func() map[string]string {
	variants := map[string]string{}
	for _, block := range [][2]rune{{0xC0, 0x17F}, {0x1A0, 0x1B0}, {0x218, 0x21B}, {0x390, 0x45F}, {0x1EA0, 0x1EF9}} {
		for r := block[0]; r <= block[1]; r++ {
			if folded := words.Fold(string(r)); unicode.IsLower(r) && folded != string(r) {
				variants[folded] += string(r)
			}
		}
	}
	return variants
})

// ResolveValue returns the values of f that text stands for: itself if f has it, else those that differ only in
// case, accents and punctuation, or have it as a synonym.
func (m *Model) ResolveValue(ctx context.Context, f Field, text string) ([]string, error) {
	values, err := m.Values(ctx, f)
	if err != nil || values.Has(text) {
		return []string{text}, err
	}
	if f.Column != nil && (values.TooMany || text == "" || len(text) > MaxValueLength) {
		scope := NewScope(f.Column.Table)
		if exists, err := m.Any(ctx, scope, scope.Column(nil, f.Column)+" = "+Text(text)); exists || err != nil {
			return []string{text}, err
		}
	}
	list := words.Split(text)
	if len(list) == 0 || len(text) > MaxValueLength {
		return nil, nil
	}
	if values.TooMany {
		if values, err = m.searchColumn(ctx, f.Column, []ValuePhrase{{Words: list}}); err != nil {
			return nil, err
		}
	}
	return values.Find(words.Key(list), words.StemKey(list)), nil
}

// FindNearestValues returns up to limit values of f that text may be a misspelling or a part of. In a column that is
// not indexed it considers those that contain one half of text.
func (m *Model) FindNearestValues(ctx context.Context, f Field, text string, limit int) ([]string, error) {
	values, err := m.Values(ctx, f)
	if runes := []rune(
		strings.ToLower(text),
	); err == nil && values.TooMany && len(runes) > 3 &&
		len(text) <= MaxValueLength {
		half, lower := len(runes)/2, "lower("+writeText(f.Column)+")"
		values, err = m.selectCandidates(
			ctx,
			f.Column,
			fmt.Sprintf("length(%s) >= %d AND (contains(%[1]s, %[3]s) OR contains(%[1]s, %[4]s))",
				lower, len(runes)-2, Text(string(runes[:half])), Text(string(runes[half:]))),
		)
	}
	if err != nil {
		return nil, err
	}
	return words.Nearest(words.Key(words.Split(text)), values.Keys(), limit), nil
}

// ListValues returns the first limit values of f that contain search, or all if limit is 0, and how many there are.
func (m *Model) ListValues(
	ctx context.Context,
	f Field,
	search string,
	limit int,
) (first []string, total int, err error) {
	values, err := m.Values(ctx, f)
	if err != nil {
		return nil, 0, err
	}
	if !values.TooMany {
		if first = values.All; search != "" {
			first = values.Search(search)
		}
		return slices.Clone(first[:min(cmp.Or(limit, len(first)), len(first))]), len(first), nil
	}
	text := writeText(f.Column)
	predicate := fmt.Sprintf("length(%s) BETWEEN 1 AND %d", text, MaxValueLength)
	if search != "" {
		predicate += " AND regexp_matches(lower(" + text + "), " + Text(buildPattern(words.Split(search))) + ")"
	}
	query := fmt.Sprintf("SELECT %s, CAST(count(*) OVER () AS VARCHAR) FROM %s WHERE %s GROUP BY %[1]s ORDER BY 1",
		text, f.Column.Table.SQL(), predicate)
	if limit > 0 {
		query += fmt.Sprint(" LIMIT ", limit)
	}
	rows, err := m.facts.data.Query(ctx, query)
	if err != nil || len(rows) == 0 {
		return nil, 0, err
	}
	total, err = strconv.Atoi(rows[0][1])
	return lists.Map(rows, func(row []string) string { return row[0] }), total, err
}
