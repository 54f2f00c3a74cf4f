package dq_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/dq"
	"github.com/lakecopilot/lakecopilot/lakehouse/records"
)

func TestAggregateToleranceAndSchemaRules(t *testing.T) {
	batches, err := records.FromStructs([]struct{ ID, Amount int }{{1, 10}, {2, 20}, {3, 30}, {4, -1000}})
	require.NoError(t, err)
	for rule, expected := range map[string]string{
		"aggregate: avg(amount) = 20":                  "",
		"aggregate: avg(amount) < 20":                  "< 20 is false",
		"aggregate: amount > 0":                        "calls no function",
		"aggregate: avg(amount) > id":                  "id",
		"check: id > 1, tolerance_percent: 25":         "",
		"check: id > 2, tolerance_percent: 25":         "2 of 4 rows (50%)",
		"schema: {columns: {id: bigint, amount: any}}": "",
		"schema: {columns: {id: text, day: date}}": "" +
			"the column day is missing, the column id is BIGINT, not VARCHAR",
		"schema: {columns: {id: bigint}, exact: true}": "the column amount is not listed",
	} {
		rules, err := dq.Parse([]byte("- {name: positive, check: amount > 0}\n- {name: tested, " + rule + "}"))
		require.NoError(t, err, rule)
		if _, err = dq.Check(t.Context(), batches, rules...); expected == "" {
			assert.NoError(t, err, rule)
		} else {
			assert.ErrorContains(t, err, expected, rule)
		}
	}
}

func TestFreshnessParsesDaysAndWeeks(t *testing.T) {
	for text, hours := range map[string]time.Duration{"2d": 48, "1w": 168, "1d12h": 36, "1.5d": 36, "36h": 36} {
		rules, err := dq.Parse([]byte("- {name: fresh, freshness: {column: at, within: " + text + "}}"))
		require.NoError(t, err, text)
		assert.Equal(t, hours*time.Hour, rules[0].Freshness.Within)
	}
}

func TestCompileRefusesANilSchema(t *testing.T) {
	_, err := dq.Compile(nil)
	assert.ErrorContains(t, err, "nil")
}
