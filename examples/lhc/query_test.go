package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/examples/internal/app"
	"github.com/lakecopilot/lakecopilot/planner"
)

// onBikes runs lhc on the sample lake.
func onBikes(stdin string, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	root := rootCommand()
	root.SetArgs(append(args, "--root", "../bikes"))
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&errs)
	return app.Run(root), out.String(), errs.String()
}

func TestAskSQLAndMetrics(t *testing.T) {
	for _, test := range []struct {
		args, want []string
	}{
		{[]string{"ask", "revenue", "by", "district"}, []string{"Read as: ", "Centre     €36.00", "Sources: trips, stations, metric revenue."}},
		{[]string{"ask", "-v", "revenue"}, []string{"SELECT ", "interpret"}},
		{[]string{"ask", "--json", "delete every trip"}, []string{`{"status":"refused",`}},
		{[]string{"sql", "--max-rows", "1", "SELECT name FROM stations"}, []string{"Old Market\n\nOnly the first 1 rows"}},
		{[]string{"sql", "--json", "SELECT MAX(fare) AS top FROM trips"}, []string{`"rows":[["12.00"]]`}},
		{[]string{"metrics"}, []string{"average_fare     currency  revenue / trip_count"}},
		{
			[]string{"metrics", "revenue,trip_count", "--by", "station", "--where", "bike=Electric", "--where", "long trip", "--order-by", "-revenue", "--limit", "1", "--json"},
			[]string{`"Old Market","19.75",2]]`},
		},
	} {
		code, out, errs := onBikes("", test.args...)
		require.Zero(t, code, errs)
		for _, want := range test.want {
			assert.Contains(t, out, want, test.args)
		}
	}
}

func TestSQLFromStdin(t *testing.T) {
	_, out, _ := onBikes("\ufeff-- saved on Windows\r\nSELECT COUNT(*) AS n FROM trips;\r\n", "sql", "-")
	assert.Equal(t, " n\n--\n12\n\nSources: trips.\n", out)
}

func TestAFailureGoesToStderr(t *testing.T) {
	code, out, errs := onBikes("", "sql", "SELECT email FROM riders")
	assert.Equal(t, 1, code)
	assert.Empty(t, out)
	assert.Contains(t, errs, `lhc: 1:8: no column "email"`)
}

func TestParseFilter(t *testing.T) {
	for text, want := range map[string]planner.Filter{
		"long trip":           {Field: "long trip"},
		`city = Pune, "A, B"`: {Field: "city", Op: planner.In, Values: []string{"Pune", "A, B"}},
		"city!=Pune":          {Field: "city", Op: planner.NotIn, Values: []string{"Pune"}},
		"revenue>=-5":         {Field: "revenue", Op: planner.AtLeast, Values: []string{"-5"}},
	} {
		filter, err := parseFilter(text)
		require.NoError(t, err)
		assert.Equal(t, want, filter)
	}
	for _, text := range []string{"city=", "city=>1", `city="open`} {
		_, err := parseFilter(text)
		assert.Error(t, err, text)
	}
}

func TestAMissingArgumentShowsTheUsage(t *testing.T) {
	code, _, stderr := onBikes("", "sql")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "usage: lhc sql QUERY")
}
