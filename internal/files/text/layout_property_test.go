package text

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/files/filetest"
)

func TestArbitraryLinesNeverBreakDetection(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 18))
	pieces := strings.Split(`,/,/,/;/\n/\n/\n/a/b c d/1/2/3/2024/2024-01-05/Total/#/"/\/'/:/ /---/n.a./=`, "/")
	for range 2000 {
		checkReadable(t, strings.ReplaceAll(randomText(random, pieces, 40), `\n`, "\n"), CSV)
	}
}

// generateRows returns a header and rows of ordinary columns, some of them with missing values.
func generateRows(random *rand.Rand) [][]string {
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	generators := []func(row int) string{
		func(row int) string { return fmt.Sprint(row + 1) },
		func(int) string { return fmt.Sprintf("%d.%02d", 100+random.IntN(900), random.IntN(100)) },
		func(int) string { return fmt.Sprintf("2024-%02d-%02d", 1+random.IntN(12), 1+random.IntN(28)) },
		func(int) string { return pick("Oslo", "New York", "Lee, Jo", "a;b", "5\" disk", "Note: late", "Zoë") },
		func(int) string { return pick("", "", "open", "n/a", "7") },
		func(int) string { return pick("", fmt.Sprint(10+random.IntN(9))) },
	}
	rows := make([][]string, 3+random.IntN(12))
	for column := range 2 + random.IntN(5) {
		generator := generators[random.IntN(len(generators))]
		if column < 2 { // a key and a measure
			generator = generators[[]int{[]int{0, 2, 3}[random.IntN(3)], 1}[column]]
		}
		rows[0] = append(rows[0], fmt.Sprint("name_", column))
		for row := 1; row < len(rows); row++ {
			rows[row] = append(rows[row], generator(row))
		}
	}
	return rows
}

func TestPreamblesAndFootersNeverChangeATable(t *testing.T) {
	preambles := [][][]string{
		nil, {{"Sales report"}}, {{"Sales, by day"}, {""}}, {{"Account:", "Main"}, {"From:", "2024-01-01"}, {""}},
	}
	footers := [][][]string{nil, {{""}, {"Source: the finance team of the northern region"}}, {{"(12 rows)"}}}
	random, refusalCount := rand.New(rand.NewPCG(19, 20)), 0
	const tableCount = 1500
	for range tableCount {
		rows, isPadded := generateRows(random), random.IntN(2) == 0
		report := slices.Concat(preambles[random.IntN(len(preambles))], rows, footers[random.IntN(len(footers))])
		var content strings.Builder
		writer := csv.NewWriter(&content)
		writer.Comma = rune(",;\t|"[random.IntN(4)])
		for _, row := range report {
			if isPadded {
				row = slices.Concat(row, make([]string, len(rows[0])-len(row)))
			}
			require.NoError(t, writer.WriteAll([][]string{row}))
		}
		table, err := openString(content.String(), CSV, Options{})
		if err != nil {
			refusalCount++
			t.Logf("%v: %q", err, content.String())
			continue
		}
		values, err := filetest.Column(table, 0)
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint("name_0", len(rows[0]), len(rows)-1),
			fmt.Sprint(table.Schema().Field(0).Name, table.Schema().NumFields(), len(values)), "%q", content.String())
	}
	assert.Less(t, refusalCount, tableCount/200)
}
