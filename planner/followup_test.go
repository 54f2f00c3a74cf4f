package planner_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/planner"
)

// assertReadings checks the reading of each question after earlier, which may be empty. An expected reading of ""
// means that the question must be declined.
func assertReadings(t *testing.T, f *fixture, earlier string, expectedByQuestion map[string]string) {
	t.Helper()
	var context planner.Request
	if earlier != "" {
		var err error
		context, err = f.Interpret(t.Context(), earlier)
		require.NoError(t, err, earlier)
	}
	for question, expected := range expectedByQuestion {
		request, err := f.FollowUp(t.Context(), context, question)
		plan := &planner.Plan{}
		if err == nil {
			plan, err = f.Compile(t.Context(), request)
		}
		if _, isDeclined := errors.AsType[*planner.Declined](err); isDeclined && expected == "" {
			continue
		}
		if assert.NoError(t, err, "%s >> %s", earlier, question) {
			assert.Equal(t, expected, plan.Reading, "%s >> %s", earlier, question)
		}
	}
}

func TestFollowUpsShiftAndAddPeriods(t *testing.T) {
	f, _ := openSet(t, "carhire")
	format := func(period string) string { return "Revenue by branch, for " + period + " (by pickup date)" }
	assertReadings(t, f, "revenue by branch in March 2025", map[string]string{
		"the same month a year later":   format("March 2026"),
		"the same month a year earlier": format("March 2024"),
		"same month in 2024":            format("March 2024"),
		"two months later":              format("May 2025"),
		"the month before it":           format("February 2025"),
		"next month":                    format("April 2025"),
		"no, April":                     format("April 2025"),
		"add April":                     format("March 2025 and April 2025"),
		"add 2024":                      "",
		"versus last year":              "",
		"change from the month before": "Revenue and growth in revenue on 1 month before by branch, " +
			"for March 2025 (by pickup date)",
	})
}

func TestFollowUpsAccountForEveryWord(t *testing.T) {
	f, _ := openSet(t, "carhire")
	assertReadings(t, f, "revenue by branch in 2025", map[string]string{
		"never mind": "", "forget it": "", "as a rate": "", "add Lisbon": "", "the second highest": "",
		"the other cities": "", "cumulative": "", "what did they add up to": "", "which grew the most": "",
		"plus late rate": "Revenue and late rate by branch, for 2025 (by pickup date)",
		"add rentals":    "Revenue and rental count by branch, for 2025 (by pickup date)",
		"add channel":    "Revenue by branch and channel, for 2025 (by pickup date)",
		"over 1000":      "Revenue by branch, for 2025 (by pickup date), only where revenue is over 1000",
	})
	assertReadings(t, f, "how many late returns in Lisbon", map[string]string{
		"as a rate": `Rental count and share of rental count where "late returns" applies, where city is Lisbon, ` +
			"over all dates",
		"add Madrid":     "Late returns, where city is Lisbon or Madrid, over all dates",
		"outside Lisbon": "Late returns, where city is not Lisbon, over all dates",
		"over 10":        "",
	})
	assertReadings(t, f, "revenue by branch over 20000", map[string]string{
		"make that 30000": "Revenue by branch, over all dates, only where revenue is over 30000",
		"just the total":  "",
	})
}

func TestFollowUpsKeepTheMeaningOfARanking(t *testing.T) {
	f, _ := openSet(t, "carhire")
	assertReadings(t, f, "top 3 customers by revenue", map[string]string{
		"in each branch": "Revenue by customer and branch, over all dates, top 3 by revenue in each branch",
		"add segment":    "Revenue by customer and segment, over all dates, top 3 by revenue",
		"add channel":    "", "split by channel": "", "in total": "", "lowest first": "", "the last one": "",
	})
}

func TestWordingWithTwoMeaningsIsDeclined(t *testing.T) {
	for name, questions := range map[string][]string{
		"carhire": {
			"average revenue by branch", "how many urgent repairs", "revenue with and without vans",
			"customers who rented the same model twice", "revenue by branch and rentals by channel",
			"how much was the first rental in Lisbon", "how many customers moved to Gold",
		},
		"charity": {"spending by donor city"},
		"courier": {"worst driver by redelivery rate"},
	} {
		f, _ := openSet(t, name)
		for _, question := range questions {
			assertReadings(t, f, "", map[string]string{question: ""})
		}
	}
}

func TestPhrasesThatAskForAggregates(t *testing.T) {
	f, _ := openSet(t, "manual")
	for question, sql := range map[string]string{
		"total freight and highest freight": `SELECT sum(freight), max(freight) FROM orders`,
		"number of payments and largest payment in 2025": `SELECT count(*), max(amount) FROM payments
			WHERE year(paid_on) = 2025`,
		"quantity for Tea": `SELECT sum(quantity) FROM order_lines JOIN products USING (product_id)
			WHERE category = 'Tea'`,
	} {
		plan, err := f.ask(t.Context(), question)
		if assert.NoError(t, err, question) {
			assert.Equal(t, f.rows(t, sql), f.rows(t, plan.SQL), question)
		}
	}
}
