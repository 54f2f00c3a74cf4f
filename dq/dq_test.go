package dq_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/lakecopilot/lakecopilot/dq"
	wt "github.com/lakecopilot/lakecopilot/internal/workspace/workspacetest"
)

func check(t require.TestingT, rules string, rows []arrow.RecordBatch, options dq.Options) (*dq.Result, error) {
	parsed, err := dq.Parse([]byte(rules))
	require.NoError(t, err)
	suite, err := dq.Compile(rows[0].Schema(), parsed...)
	require.NoError(t, err)
	return suite.Check(context.Background(), rows, options)
}

func TestRowRules(t *testing.T) {
	parents := map[string][]arrow.RecordBatch{"shop.parents": wt.Table(t, "a bigint, z bigint", "1|2", "1|2", "|4", "5|")}
	for _, c := range []struct {
		name, rules        string
		rows               []string
		clean, quarantined []string
	}{
		{"NULL fails", "[{name: r, check: b > a}]", []string{"1|2", "3|"}, []string{"1|2"}, []string{"3||r"}},
		{"NULL allowed", "[{name: r, check: b > a, allow_null: true}]", []string{"1|2", "3|", "3|1"}, []string{"1|2", "3|"}, []string{"3|1|r"}},
		{"NOT of NULL fails", "[{name: r, check: NOT b < a}]", []string{"3|"}, nil, []string{"3||r"}},
		{"two rules, one row", "[{name: r, check: a > 0}, {name: s, check: b > 0}]", []string{"0|0", "1|0"}, nil, []string{"0|0|r, s", "1|0|s"}},
		{"a warning keeps its row", "[{name: w, check: a > 0, severity: warn}, {name: s, check: b > 0}]", []string{"0|1", "0|0"}, []string{"0|1"}, []string{"0|0|w, s"}},
		{"a comment ends the check", "[{name: r, check: 'a > 0 -- why'}]", []string{"1|1", "0|1"}, []string{"1|1"}, []string{"0|1|r"}},
		{"unique", "[{name: u, unique: a}]", []string{"1|1", "2|1", "1|2", "|3"}, []string{"2|1"}, []string{"1|1|u", "1|2|u", "|3|u"}},
		{"unique lets NULLs repeat", "[{name: u, unique: [a, b], allow_null: true}]", []string{"1|", "1|", "1|2"}, []string{"1|", "1|", "1|2"}, nil},
		{"unique with an owner", "[{name: u, unique: a, owner: b}]", []string{"1|1", "1|1", "2|1", "2|2", "3|1", "3|"}, []string{"1|1", "1|1"}, []string{"2|1|u", "2|2|u", "3|1|u", "3||u"}},
		{"reference", "[{name: f, references: {columns: a, table: shop.parents}}]", []string{"1|0", "2|0", "|0"}, []string{"1|0"}, []string{"2|0|f", "|0|f"}},
		{"composite reference", "[{name: f, references: {columns: [a, b], table: shop.parents, to: [a, z]}, allow_null: true}]",
			[]string{"1|2", "1|4", "9|", "5|2"}, []string{"1|2", "9|"}, []string{"1|4|f", "5|2|f"}},
		{"no rules", "[]", []string{"1|2"}, []string{"1|2"}, nil},
		{"no rows", "[{name: r, check: a > 0}]", nil, nil, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := check(t, c.rules, wt.Table(t, "a bigint, b bigint", c.rows...), dq.Options{Tables: parents})
			require.NoError(t, err)
			assert.Equal(t, append([]string{}, c.clean...), wt.Lines(result.Clean))
			assert.Equal(t, append([]string{}, c.quarantined...), wt.Lines(result.Quarantined))
		})
	}
}

func TestTableRules(t *testing.T) {
	rows := wt.Table(t, "n bigint, at date", "1|2025-01-01", "2|2025-01-02", "3|2025-01-03", "0|2025-01-10")
	options := dq.Options{Now: func() time.Time { return time.Date(2025, 1, 4, 0, 0, 0, 0, time.UTC) }}
	for rule, stop := range map[string]string{
		"min_rows: 3, max_rows: 3":                "",
		"min_rows: 4":                             "there are 3 rows, and at least 4 are needed",
		"max_rows: 2":                             "there are 3 rows, and at most 2 are allowed",
		"max_reject_percent: 25":                  "",
		"max_reject_percent: 24.9":                "1 of 4 rows (25%) were rejected",
		"max_reject_percent: 0, severity: warn":   "",
		"freshness: {column: at, within: 24h}":    "",
		"freshness: {column: at, within: 23h59m}": "the newest at is 24.0 hours old",
	} {
		result, err := check(t, "[{name: positive, check: n > 0}, {name: whole, "+rule+"}]", rows, options)
		require.NotNil(t, result, err)
		require.Len(t, result.Outcomes, 2, rule)
		if stop == "" {
			assert.NoError(t, err, rule)
		} else {
			assert.ErrorIs(t, err, dq.ErrStopped, rule)
			assert.ErrorContains(t, err, stop, rule)
		}
	}
}

func TestBadRulesNameTheirPlace(t *testing.T) {
	schema := wt.Table(t, "amount bigint, name varchar")[0].Schema()
	for rules, want := range map[string]string{
		"- name: r\n  check: amount > 0\n    severity: warn":                         "line 3:",
		"- name: r\n  references:\n    columns: a\n    table: t\n    severity: warn": `line 5: unknown key "severity"`,
		"- name: r\n  check: |\n    amount > 0\n    severity: warn":                  "line 1: rule r: 2:1:",
		"- {name: ok, check: 'true'}\n- {name: r, check: amont > 0}":                 "line 2: rule r: 1:1: no column \"amont\"",
		"- {name: r, check: amount + 1}":                                             "it must be a condition",
		"- {name: r, check: sum(amount) > 0}":                                        "a check is on one",
		"- {name: r, check: 'true) OR (true'}":                                       "rule r: 1:5:",
		"- {name: r, check: 'amount IN (SELECT 1 FROM other)'}":                      "other",
		"- {name: r, check: 'true', severity: fatal}":                                "use error or warn",
		"- {name: r}":       "exactly one of",
		"- {check: 'true'}": "rule 1: it needs a name",
		"- {name: r, unique: name}\n- {name: R, unique: name}":   "line 2: rule R: another rule has this name",
		"- {name: r, unique: nme}":                               "no column nme",
		"- {name: r, freshness: {column: name, within: 1h}}":     "no date or timestamp column name",
		"- {name: r, freshness: {column: name, within: 2 days}}": "such as 36h",
		"- {name: r, max_reject_percent: 101}":                   "from 0 to 100",
	} {
		parsed, err := dq.Parse([]byte(rules))
		if err == nil {
			_, err = dq.Compile(schema, parsed...)
		}
		assert.ErrorContains(t, err, want, rules)
	}
}

func TestCheckRefusesWhatItCannotJudge(t *testing.T) {
	rows := wt.Table(t, "a bigint", "1")
	_, err := check(t, "[{name: f, references: {columns: a, table: parents}}]", rows, dq.Options{})
	assert.ErrorContains(t, err, "needs the table parents")
	_, err = check(t, "[]", append(rows, wt.Table(t, "a varchar", "x")...), dq.Options{})
	assert.ErrorContains(t, err, "column 1 is a utf8 instead of a int64")
}

func TestRowsKeepTheirArrowTypes(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "n", Type: arrow.PrimitiveTypes.Uint8},
		{Name: "at", Type: &arrow.TimestampType{Unit: arrow.Nanosecond}},
		{Name: "tags", Type: arrow.ListOf(arrow.BinaryTypes.LargeString), Nullable: true},
		{Name: "kind", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}},
		{Name: "extra", Type: arrow.MapOf(arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int8), Nullable: true},
		{Name: "view", Type: arrow.BinaryTypes.StringView},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[
		{"n": 0, "at": 1, "tags": ["x"], "kind": "a", "extra": [{"key": "k", "value": 1}], "view": "v"},
		{"n": 1, "at": 2, "tags": null, "kind": "b", "extra": null, "view": "w"}]`))
	require.NoError(t, err)
	result, err := check(t, "[{name: r, check: n > 0}]", []arrow.RecordBatch{batch}, dq.Options{})
	require.NoError(t, err)
	defer result.Release()
	assert.True(t, array.RecordEqual(batch.NewSlice(1, 2), result.Clean[0]))
	for i, column := range batch.NewSlice(0, 1).Columns() {
		assert.True(t, array.Equal(column, result.Quarantined[0].Column(i)), schema.Field(i).Name)
	}
}

func TestCleanPlusQuarantinedIsTheInput(t *testing.T) {
	value := rapid.SampledFrom([]string{"", "1", "2", "3"})
	row := rapid.Custom(func(t *rapid.T) string { return value.Draw(t, "a") + "|" + value.Draw(t, "b") })
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SliceOfN(row, 0, 12), 1, 3).Draw(t, "batches")
		var batches []arrow.RecordBatch
		for _, part := range parts {
			batches = append(batches, wt.Table(t, "a bigint, b bigint", part...)...)
		}
		result, err := check(t, "[{name: rises, check: b >= a}, {name: once, unique: [a, b], allow_null: true}]", batches, dq.Options{})
		require.NoError(t, err)

		all, clean, quarantined := slices.Concat(parts...), []string{}, []string{}
		for i, line := range all {
			a, b, _ := strings.Cut(line, "|")
			var broken []string
			if a == "" || b < a {
				broken = append(broken, "rises")
			}
			if a != "" && b != "" && (slices.Contains(all[:i], line) || slices.Contains(all[i+1:], line)) {
				broken = append(broken, "once")
			}
			if broken == nil {
				clean = append(clean, line)
			} else {
				quarantined = append(quarantined, fmt.Sprintf("%s|%s", line, strings.Join(broken, ", ")))
			}
		}
		require.Equal(t, clean, wt.Lines(result.Clean))
		require.Equal(t, quarantined, wt.Lines(result.Quarantined))
		require.EqualValues(t, len(all), result.Totals.Clean+result.Totals.Quarantined)
	})
}

func TestShapeHidesTheValue(t *testing.T) {
	assert.Equal(t, "Aaa9@aa.aaa", dq.Shape("Zoë7@ex.com"))
	assert.Equal(t, "99/99/9999 ?", dq.Shape("01/02/2024 ₹"))
	assert.Equal(t, strings.Repeat("a", 32)+"...", dq.Shape(strings.Repeat("x", 99)))
}
