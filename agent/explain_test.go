package agent_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/planner"
)

const twoMonthsCatalog = `
tables:
  - name: sales
    time: day
    columns: [{name: day}, {name: channel}, {name: region}, {name: category}, {name: month_name}, {name: buyer}, {name: amount}]
metrics:
  - {name: revenue, table: sales, sql: SUM(amount)}
  - {name: order_count, table: sales, sql: COUNT(*)}
  - {name: buyers, table: sales, sql: COUNT(DISTINCT buyer)}
  - {name: order_value, sql: revenue / order_count}
  - {name: mean_amount, table: sales, sql: AVG(amount)}
  - {name: median_amount, table: sales, sql: MEDIAN(amount)}
  - {name: large_orders, table: sales, sql: COUNT(*), filter: amount > 15, hidden: true}
  - {name: large_rate, sql: "ROUND(100.0 * large_orders / order_count, 2)", format: percent}
default_role: analyst
roles:
  - {name: analyst}
  - {name: manager, row_filters: {sales: "region = :region"}}`

// A sale is a row of August before it is edited. It is repeated count times.
type sale struct {
	channel, region, category string
	amount, count             int
}

// openTwoMonths returns an agent over 96 sales in July 2025, and the same in August after edit.
func openTwoMonths(t *testing.T, edit func(*sale)) *agent.Agent {
	t.Helper()
	var text strings.Builder
	text.WriteString("day,channel,region,category,month_name,buyer,amount\n2025-08-31,Web,East,c0,August,1,0\n" +
		"2025-07-01,Web,East,c0,July,1,0\n")
	for i := range 96 {
		s := sale{
			[]string{"Web", "App"}[i%2], []string{"East", "West", "North", "South"}[i/2%4], fmt.Sprint("c", i/8), 10, 1,
		}
		if s.channel == "App" {
			s.amount = 20
		}
		fmt.Fprintf(&text, "2025-07-15,%s,%s,%s,July,%d,%d\n", s.channel, s.region, s.category, i%7, s.amount)
		edit(&s)
		for range s.count {
			fmt.Fprintf(&text, "2025-08-15,%s,%s,%s,August,%d,%d\n", s.channel, s.region, s.category, i%7, s.amount)
		}
	}
	root := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(root, "sales.csv"), []byte(text.String()), 0o600))
	return monitoringAgent(t, root, twoMonthsCatalog)
}

func explainAugust(t *testing.T, a *agent.Agent, metric string, dimensions ...string) *agent.Answer {
	t.Helper()
	answer, err := a.ExplainChange(t.Context(),
		agent.ChangeRequest{Metric: metric, From: "2025-08-01", To: "2025-08-31", Dimensions: dimensions})
	require.NoError(t, err)
	return answer
}

func parseNumber(t *testing.T, value any) float64 {
	t.Helper()
	number, err := strconv.ParseFloat(fmt.Sprint(value), 64)
	require.NoError(t, err)
	return number
}

func sumColumn(t *testing.T, result *agent.Result, column int) (sum float64) {
	t.Helper()
	for _, row := range result.Rows {
		sum += parseNumber(t, row[column])
	}
	return sum
}

func halveWest(s *sale) {
	if s.region == "West" {
		s.amount /= 2
	}
}

func TestExplainChangeFindsOneSegment(t *testing.T) {
	a := openTwoMonths(t, halveWest)
	answer := explainAugust(t, a, "revenue")
	assert.Equal(t, []any{"region", "West", int64(360), int64(180), int64(-180), 100.0}, answer.Result.Rows[0])
	for _, expected := range []string{
		"Revenue fell by 180 (12.50%), from 1,440 in July 2025 to 1,260 in August 2025.",
		"Region West accounts for 100.00% of the change", "order value went from 14.85 to 12.99 (-180)",
		"arithmetic, not cause",
	} {
		assert.Contains(t, answer.Text, expected)
	}
	assert.Contains(t, answer.Sources(), "sales, metric revenue")

	for _, metric := range []string{"order_value", "mean_amount", "median_amount", "large_rate"} {
		assert.Contains(t, explainAugust(t, a, metric).Result.Rows[0][1], "West", metric)
	}
	defaultPeriod, err := a.ExplainChange(t.Context(), agent.ChangeRequest{Metric: "revenue"})
	require.NoError(t, err)
	assert.Equal(t, answer.Result.Rows, defaultPeriod.Result.Rows)
}

func TestExplainChangeFindsAPair(t *testing.T) {
	answer := explainAugust(t, openTwoMonths(t, func(s *sale) {
		if s.region == "North" && s.channel == "App" {
			s.count = 0
		}
	}), "order_count")
	assert.Equal(t, []any{"region, channel", "North, App", int64(12), int64(0), int64(-12), 100.0},
		answer.Result.Rows[0])
}

func TestExplainChangeSeparatesMixFromRate(t *testing.T) {
	answer := explainAugust(t, openTwoMonths(t, func(s *sale) {
		if s.channel == "App" {
			s.count = 3
		}
	}), "mean_amount", "channel")
	assert.InDelta(t, 3360.0/193-1440.0/97, sumColumn(t, answer.Result, 7), 1e-9)
	assert.Zero(t, sumColumn(t, answer.Result, 8))
}

func TestExplainChangeQualifiesItsAnswer(t *testing.T) {
	a := openTwoMonths(t, func(s *sale) { s.amount *= 2 })
	r := planner.Request{
		Explain: planner.ExplainDecrease, Metrics: []string{"revenue"}, From: "2025-08-01", To: "2025-08-31",
	}
	answer, err := a.AnswerRequest(t.Context(), r)
	require.NoError(t, err)
	assert.Contains(t, answer.Text, "Revenue did not fall: it rose by 1,440")
	assert.Contains(t, answer.Text, "spread evenly")
	assert.Equal(t, &r, answer.Request)

	answer = explainAugust(t, a, "buyers", "region")
	assert.Contains(t, answer.Text, "do not add up")
	assert.False(t, answer.Change.Reconciles)
	assert.Nil(t, answer.Result.Rows[0][5])

	answer, err = a.ExplainChange(t.Context(),
		agent.ChangeRequest{Metric: "revenue", From: "2025-08-10", To: "2025-09-09"})
	require.NoError(t, err)
	assert.Contains(t, answer.Text, "is incomplete: the data ends on 2025-08-31")
	assert.Contains(t, answer.Text, "The periods have 31 and 22 days of data")
}

func TestExplainChangeRunsAsTheCaller(t *testing.T) {
	ctx := agent.WithIdentity(t.Context(),
		agent.Identity{Role: "manager", Attributes: map[string]string{"region": "East"}})
	answer, err := openTwoMonths(t, halveWest).ExplainChange(ctx, agent.ChangeRequest{Metric: "revenue"})
	require.NoError(t, err)
	assert.Contains(t, answer.Text, "did not change: it was 360")
	assert.NotContains(t, asJSON(t, answer), "West")
}

func TestExplainChangeRejectsInvalidRequests(t *testing.T) {
	a := openTwoMonths(t, halveWest)
	for arguments, expected := range map[string]string{
		`{}`:                         "metric is required",
		`{"metric": "revenu"}`:       "The nearest are: revenue",
		`{"metric": "large_orders"}`: "There is no metric",
		`{"metric": "revenue", "to": "2025-08-31"}`: "the first and the last day",
		`{"metric": "revenue", "from": "2025-07-01", "to": ` +
			`"2025-07-31"}`: "no data for June 2025",
		`{"metric": "revenue", "dimensions": ["colour"]}`:                                        `no dimension "colour"`,
		`{"metric": "revenue", "filters": [{"field": "revenue", "op": ">", "values": ["300"]}]}`: "threshold",
	} {
		_, err := callTool(t.Context(), a, "explain_change", arguments)
		assert.ErrorContains(t, err, expected, arguments)
	}
}

func TestContributionsReconcile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 4 {
		a := openTwoMonths(t, func(s *sale) { s.amount, s.count = random.IntN(60)-10, random.IntN(3) })
		for metric, column := range map[string]int{"revenue": 4, "order_count": 4, "order_value": 6, "mean_amount": 6} {
			for _, dimensions := range [][]string{nil, {"category"}} {
				answer := explainAugust(t, a, metric, dimensions...)
				total := parseNumber(t, answer.Change.Change)
				require.True(t, answer.Change.Reconciles, metric)
				assert.InDelta(t, total, sumColumn(t, answer.Result, column), 1e-9, metric)
				for _, input := range answer.Change.Inputs {
					total -= input.Effect
				}
				assert.True(t, len(answer.Change.Inputs) == 0 || total*total < 1e-12, metric)
			}
		}
	}
}

func TestAskRunsAndFollowsUpAStoredRequest(t *testing.T) {
	a := openTwoMonths(t, halveWest)
	stored := `{"metrics": ["revenue"], "from": "2025-08-01", "to": "2025-08-31"}`
	for arguments, expected := range map[string]string{
		`{"request": ` + stored + `}`:                           "Revenue: 1,260.",
		`{"question": "only West", "previous": ` + stored + `}`: "Revenue: 180.",
		`{"request": {"metrics": ["profit"]}}`:                  "There is no metric",
	} {
		reply, err := callTool(t.Context(), a, "ask", arguments)
		require.NoError(t, err)
		assert.Contains(t, reply.String(), expected)
	}
}
