package planner_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/examples/shop"
	"github.com/lakecopilot/lakecopilot/internal/questionset"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline"
	"github.com/lakecopilot/lakecopilot/planner"
)

// setsDirectory holds the question sets, each with its catalog and tables.
const setsDirectory = "../internal/bench/questions"

// openSet opens a question set. The demo shop's tables are generated.
func openSet(t testing.TB, name string) (*fixture, *questionset.File) {
	directory := filepath.Join(setsDirectory, name)
	file, err := questionset.Load(filepath.Join(directory, "questions.yml"))
	require.NoError(t, err)
	if name == "shop" {
		directory = t.TempDir()
		_, err := shop.Build(t.Context(), directory, shop.Options{}, pipeline.Options{})
		require.NoError(t, err)
	}
	return openFixture(t, file.Today, directory), file
}

func dayAfter(start string, days int) string {
	day, _ := time.Parse(time.DateOnly, start)
	return day.AddDate(0, 0, days).Format(time.DateOnly)
}

// gradeSet returns the questions of a set that are answered with other rows than expected, and those that are
// answerable but declined. It checks that each reading offered instead can run.
func gradeSet(t *testing.T, name string) (wrong, declined []string) {
	f, file := openSet(t, name)
	database, err := questionset.NewDatabase(f.data.Lake, f.catalog, file)
	require.NoError(t, err)
	for _, question := range file.Questions {
		expected, err := database.ComputeExpected(t.Context(), question)
		require.NoError(t, err, question)
		earlier, err := database.GetEarlierRequest(t.Context(), question)
		require.NoError(t, err, question)
		request, err := database.FollowUp(t.Context(), earlier, question.Text)
		var rows [][]string
		if err == nil {
			rows, err = database.Run(t.Context(), request)
		}
		refusal, isDeclined := errors.AsType[*planner.Declined](err)
		if !isDeclined {
			require.NoError(t, err, question)
			if _, isMatch := expected.Match(rows); !isMatch ||
				question.Request != nil && question.Request.Explain != request.Explain {
				wrong = append(wrong, question.String())
			}
			continue
		}
		if question.IsAnswerable() {
			declined = append(declined, question.String()+": "+refusal.Message)
		} else if question.Reason != "" {
			assert.Equal(t, question.Reason, refusal.Reason, "%s: %s", question, refusal.Message)
		}
		for _, reading := range refusal.Readings {
			_, err := database.Run(t.Context(), reading)
			assert.NoError(t, err, question)
		}
	}
	return wrong, declined
}

// TestQuestionSets guards against regressions. The weights are fitted on these sets, so it says nothing about
// new wording.
func TestQuestionSets(t *testing.T) {
	entries, err := os.ReadDir(setsDirectory)
	require.NoError(t, err)
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			limit, exists := limitsBySet[entry.Name()]
			require.True(t, exists, "limitsBySet has no entry")
			wrong, declined := gradeSet(t, entry.Name())
			assert.LessOrEqual(t, len(wrong), limit.maxWrongCount, "wrong answers:\n%s", strings.Join(wrong, "\n"))
			assert.LessOrEqual(t, len(declined), limit.maxDeclinedCount, "declined:\n%s", strings.Join(declined, "\n"))
		})
	}
}

var limitsBySet = map[string]struct{ maxWrongCount, maxDeclinedCount int }{
	"academy":       {0, 32},
	"airline":       {1, 35},
	"carhire":       {1, 33},
	"charity":       {0, 26},
	"clinic":        {1, 10},
	"courier":       {2, 31},
	"factory":       {1, 19},
	"furniture":     {2, 32},
	"gyms":          {1, 31},
	"hotel":         {1, 15},
	"insurance":     {0, 22},
	"lawfirm":       {0, 32},
	"lettings":      {0, 16},
	"library":       {1, 16},
	"manual":        {0, 0},
	"orchard":       {0, 26},
	"resorts":       {1, 17},
	"routes":        {0, 14},
	"shop":          {1, 18},
	"software":      {0, 35},
	"staff":         {1, 4},
	"subscriptions": {0, 5},
	"veterinary":    {0, 21},
}

func TestAnswersMatchSQLWrittenByHand(t *testing.T) {
	f, _ := openSet(t, "routes")
	const routes = ` FROM flights f JOIN airports o ON o.code = f.origin JOIN airports d ON d.code = f.dest`
	const tickets = ` FROM bookings b JOIN flights f USING (flight_id)`
	for question, sql := range map[string]string{
		"How many flights from Oslo to Spain in 2023?": `SELECT count(*)` + routes + ` WHERE o.city = 'Oslo' AND d.country = 'Spain' AND year(flight_date) = 2023`,
		"flights with Business bookings":               `SELECT count(DISTINCT flight_id) FROM bookings WHERE cabin = 'Business'`,
		"top 2 cabins by revenue in H1 2024":           `SELECT cabin, sum(fare)` + tickets + ` WHERE flight_date >= '2024-01-01' GROUP BY 1 ORDER BY 2 DESC LIMIT 2`,
		"what share of flights were delayed":           `SELECT count(*), count_if(delay_minutes > 15), 100.0 * count_if(delay_minutes > 15) / count(*) FROM flights`,
		"revenue and distance by year": `SELECT y, r, km FROM (SELECT year(flight_date) y, sum(fare) r` + tickets + ` GROUP BY 1)
			JOIN (SELECT year(flight_date) y, sum(distance_km) km FROM flights GROUP BY 1) USING (y) ORDER BY y`,
		"how many passengers had more than 10 bookings": `SELECT count(*) FROM (SELECT 1 FROM bookings GROUP BY passenger_id HAVING count(*) > 10)`,
	} {
		plan, err := f.ask(t.Context(), question)
		require.NoError(t, err, question)
		assert.Equal(t, f.rows(t, sql), f.rows(t, plan.SQL), question)
	}
}

func TestImpliedAnswersMatchSQLWrittenByHand(t *testing.T) {
	f, _ := openSet(t, "library")
	for question, sql := range map[string]string{
		"how many members borrowed in March 2025": `SELECT count(DISTINCT member_id) FROM loans WHERE borrowed_on BETWEEN '2025-03-01' AND '2025-03-31'`,
		"how many loans had a fine":               `SELECT count(DISTINCT loan_id) FROM fines`,
		"how many branches are there":             `SELECT 3`,
		"median fine in 2024":                     `SELECT median(amount) FROM fines WHERE year(issued_at) = 2024`,
		"fines between 9am and 11am":              `SELECT count(*) FROM fines WHERE hour(issued_at) IN (9, 10)`,
		"cancellations by cancel reason":          `SELECT cancel_reason, count(*) FROM loans WHERE cancel_reason IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1`,
	} {
		plan, err := f.ask(t.Context(), question)
		// The first reading must be correct even below the threshold. TestQuestionSets limits how many fall there.
		if declined, ok := errors.AsType[*planner.Declined](err); ok && declined.Reason == planner.Ambiguous &&
			len(declined.Readings) > 0 {
			plan, err = f.Compile(t.Context(), declined.Readings[0])
		}
		require.NoError(t, err, question)
		assert.Equal(t, f.rows(t, sql), f.rows(t, plan.SQL), question)
	}
}

func TestDeclinesOfferWhatIsNear(t *testing.T) {
	f, _ := openSet(t, "routes")
	for question, want := range map[string][]string{
		"flights to Norwey": {"Norway"},
		"flights in Oslo": {"Flight count, where origin city is Oslo, over all dates",
			"Flight count, where dest city is Oslo, over all dates"},
		"flights in March": {
			"Flight count, for March 2024 (by flight date)", "Flight count, for March 2023 (by flight date)",
			"Flight count, for March 2022 (by flight date)",
		},
		"flights to Northwg": {"Northwing"},
	} {
		_, err := f.ask(t.Context(), question)
		declined, ok := errors.AsType[*planner.Declined](err)
		require.True(t, ok, question)
		assert.Equal(t, want, declined.Choices)
	}
}

func TestNewValuesAreSeen(t *testing.T) {
	f := store(t)
	_, err := f.ask(t.Context(), "sales in Bergen")
	require.Error(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(f.dir, "customers.csv"), []byte("id,city,country,secret\n1,Bergen,Norway,x\n"), 0o600))
	f.data.edits["customers"]++
	plan, err := f.ask(t.Context(), "sales in Bergen")
	require.NoError(t, err)
	assert.Equal(t, "12", f.rows(t, plan.SQL))
}

func TestGoroutinesShareAPlanner(t *testing.T) {
	f, _ := openSet(t, "routes")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			plan, err := f.ask(t.Context(), "flights to Oslo by airline")
			if assert.NoError(t, err) {
				assert.Equal(t, "Flight count by airline, where dest city is Oslo, over all dates", plan.Reading)
			}
		})
	}
	group.Wait()
}

func TestLongQuestionsAreDeclined(t *testing.T) {
	_, err := store(t).Interpret(t.Context(), strings.Repeat("sales ", 1000))
	assert.EqualError(t, err, "Ask a question of 1 to 120 words.")
}

// Any words at all are either declined or compiled to SQL that runs.
func FuzzQuestions(f *testing.F) {
	var vocabulary []string
	fixture, file := openSet(f, "veterinary")
	for _, question := range file.Questions {
		vocabulary = append(vocabulary, strings.Fields(question.Text)...)
		f.Add(question.Text, []byte{})
	}
	f.Fuzz(func(t *testing.T, question string, picks []byte) {
		for i := 1; i < len(picks); i += 2 {
			question += " " + vocabulary[(int(picks[i-1])<<8|int(picks[i]))%len(vocabulary)]
		}
		plan, err := fixture.ask(t.Context(), question)
		if _, declined := errors.AsType[*planner.Declined](err); !declined {
			require.NoError(t, err)
			fixture.rows(t, plan.SQL)
		}
	})
}

func benchmarkQuestions(b *testing.B, f *fixture, questions ...string) {
	for _, question := range questions {
		b.Run(question, func(b *testing.B) {
			_, _ = f.ask(b.Context(), question) // the first reads the data's values
			for b.Loop() {
				if plan, err := f.ask(b.Context(), question); err == nil {
					f.rows(b, plan.SQL)
				}
			}
		})
	}
}

func BenchmarkAnswer(b *testing.B) {
	f, _ := openSet(b, "shop")
	benchmarkQuestions(b, f, "revenue in 2025", "top 5 cities by orders in Q4 2025",
		"what share of orders were paid by UPI")
}

// The halves of any two questions are either declined or compiled to SQL that runs.
func TestSplicedQuestions(t *testing.T) {
	for _, name := range []string{"gyms", "courier", "routes"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, file := openSet(t, name)
			random := rand.New(rand.NewPCG(7, 7))
			pickWords := func() []string {
				return strings.Fields(file.Questions[random.IntN(len(file.Questions))].Text)
			}
			var earlier planner.Request
			for range *splicedCount {
				a, b := pickWords(), pickWords()
				question := strings.Join(slices.Concat(a[:random.IntN(len(a)+1)], b[random.IntN(len(b)):]), " ")
				assert.NotPanics(t, func() {
					request, err := f.FollowUp(t.Context(), earlier, question)
					var plan *planner.Plan
					if earlier = request; err == nil {
						plan, err = f.Compile(t.Context(), request)
					}
					if _, isDeclined := errors.AsType[*planner.Declined](err); !isDeclined {
						require.NoError(t, err, question)
						f.rows(t, plan.SQL)
					}
				}, question)
			}
		})
	}
}

var splicedCount = flag.Int("spliced", 200, "number of questions that TestSplicedQuestions asks of each set")
