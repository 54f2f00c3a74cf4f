//go:build integration

package speed

import (
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/lakehouse"
)

var (
	rows    = flag.Int("rows", 10_000_000, "rows in the largest table of the generated data")
	rounds  = flag.Int("rounds", 5, "timed runs of each query, after one that is not timed")
	data    = flag.String("data", "", "a folder of Parquet files, for the suite own")
	queries = flag.String("queries", "", "a pattern of SQL files, for the suite own")
)

// A runner runs a query and returns its number of rows.
type runner func(query string) int

// BenchmarkQueries reports DuckDB's time over ours, as the geometric mean and the worst of each
// query's medians. In a query, {k} stands for the round, so that no answer can be remembered.
func BenchmarkQueries(b *testing.B) {
	for _, suite := range listSuites(b) {
		b.Run(suite, func(b *testing.B) {
			folder, pattern := *data, *queries
			if set, _, generated := strings.Cut(suite, "_"); generated {
				folder, pattern = generate(b, set), "testdata/"+suite+".sql"
			} else if folder == "" {
				b.Skip("give -data and -queries")
			}
			texts := statements(b, pattern)
			b.Run("go", func(b *testing.B) { compare(b, texts, inProcess(b, folder), duckDB(b, folder, "TABLE")) })
			b.Run("mcp", func(b *testing.B) { compare(b, texts, overMCP(b, folder), duckDB(b, folder, "TABLE")) })
			b.Run("cli", func(b *testing.B) { compare(b, texts, commandLine(b, folder), duckDB(b, folder, "VIEW")) })
		})
	}
}

// listSuites returns the name of each testdata/SET_KIND.sql, whose tables testdata/SET.sql generates, and then "own".
func listSuites(b *testing.B) (suites []string) {
	files, err := filepath.Glob("testdata/*_*.sql")
	require.NoError(b, err)
	for _, file := range files {
		suites = append(suites, strings.TrimSuffix(filepath.Base(file), ".sql"))
	}
	return append(suites, "own")
}

func compare(b *testing.B, texts []string, ours, theirs runner) {
	logSum, worst := 0.0, math.Inf(1)
	for number, text := range texts {
		var times [2][]time.Duration
		for round := range *rounds + 1 {
			var counts [2]int
			for side, run := range []runner{ours, theirs} {
				start := time.Now()
				counts[side] = run(strings.ReplaceAll(text, "{k}", strconv.Itoa(round)))
				times[side] = append(times[side], time.Since(start))
			}
			require.Equal(b, counts[1], counts[0], text)
		}
		median := func(side int) float64 {
			return slices.Sorted(slices.Values(times[side][1:]))[*rounds/2].Seconds() * 1e3
		}
		ratio := median(1) / median(0)
		logSum, worst = logSum+math.Log(ratio), min(worst, ratio)
		fmt.Printf("query %2d  ours %9.2f ms  DuckDB %9.2f ms  %6.2fx\n", number+1, median(0), median(1), ratio)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(math.Exp(logSum/float64(len(texts))), "x-mean")
	b.ReportMetric(worst, "x-worst")
}

var comment = regexp.MustCompile(`--.*`)

func statements(b *testing.B, pattern string) (texts []string) {
	files, err := filepath.Glob(pattern)
	require.NoError(b, err)
	for _, file := range files {
		script, err := os.ReadFile(file)
		require.NoError(b, err)
		texts = append(texts, strings.Split(comment.ReplaceAllString(string(script), ""), ";")...)
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" })
	require.NotEmpty(b, texts, pattern)
	return texts
}

func openDuckDB(b *testing.B, script ...string) *sql.DB {
	db, err := sql.Open("duckdb", "")
	require.NoError(b, err)
	for _, statement := range script {
		_, err := db.Exec(statement)
		require.NoError(b, err, statement)
	}
	return db
}

var createdTable = regexp.MustCompile(`CREATE TABLE (\w+)`)

// generate has DuckDB write a data set as Parquet, and keeps it in the user's cache folder.
func generate(b *testing.B, set string) string {
	cache, err := os.UserCacheDir()
	require.NoError(b, err)
	folder := filepath.Join(cache, "lakecopilot-bench", fmt.Sprint(set, "-", *rows))
	if _, err := os.Stat(folder); err == nil {
		return folder
	}
	require.NoError(b, os.MkdirAll(folder+".part", 0o755))
	script := statements(b, "testdata/macros.sql")
	for _, statement := range statements(b, "testdata/"+set+".sql") {
		script = append(script, strings.ReplaceAll(statement, "{rows}", strconv.Itoa(*rows)))
		if match := createdTable.FindStringSubmatch(statement); match != nil {
			script = append(script, fmt.Sprintf("COPY %s TO '%s.part/%[1]s.parquet'", match[1], folder))
		}
	}
	require.NoError(b, openDuckDB(b, script...).Close())
	require.NoError(b, os.Rename(folder+".part", folder))
	return folder
}

// duckDB loads the files into its own tables, or with a kind of VIEW reads them for each query.
func duckDB(b *testing.B, folder, kind string) runner {
	files, err := filepath.Glob(filepath.Join(folder, "*.parquet"))
	require.NoError(b, err)
	for i, file := range files {
		files[i] = fmt.Sprintf(`CREATE %s "%s" AS FROM '%s'`, kind, strings.TrimSuffix(filepath.Base(file), ".parquet"), file)
	}
	db := openDuckDB(b, files...)
	b.Cleanup(func() { db.Close() })
	return func(query string) (n int) {
		result, err := db.Query(query)
		require.NoError(b, err)
		for ; result.Next(); n++ {
		}
		require.NoError(b, result.Err())
		return n
	}
}

func inProcess(b *testing.B, folder string) runner {
	lake, err := lakehouse.Open(b.Context(), lakehouse.Options{Roots: []string{folder}})
	require.NoError(b, err)
	b.Cleanup(func() { lake.Close() })
	return func(query string) int {
		result, err := lake.Query(b.Context(), query)
		require.NoError(b, err)
		return int(result.NumRows())
	}
}

// program builds one of the examples, and returns a way to run it on a folder with no caps.
func program(b *testing.B, name, folder string) func(args ...string) *exec.Cmd {
	binary := filepath.Join(b.TempDir(), name)
	build := exec.Command("go", "build", "-o", binary, "./examples/"+name)
	build.Dir, build.Env = "../../..", append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(b, err, string(output))
	return func(args ...string) *exec.Cmd {
		return exec.Command(binary, append(args, "--root", folder, "--no-catalog", "--max-rows", "1000000", "--max-bytes", "1000000000", "--timeout", "5m")...)
	}
}

func overMCP(b *testing.B, folder string) runner {
	client := mcp.NewClient(&mcp.Implementation{Name: "speed"}, nil)
	session, err := client.Connect(b.Context(), &mcp.CommandTransport{Command: program(b, "mcp", folder)()}, nil)
	require.NoError(b, err)
	b.Cleanup(func() { session.Close() })
	return func(query string) int {
		reply, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: "run_sql", Arguments: map[string]string{"sql": query}})
		require.NoError(b, err)
		require.False(b, reply.IsError, reply.Content)
		return len(reply.StructuredContent.(map[string]any)["rows"].([]any))
	}
}

func commandLine(b *testing.B, folder string) runner {
	lhc := program(b, "lhc", folder)
	return func(query string) int {
		output, err := lhc("sql", "--json", query).Output()
		require.NoError(b, err)
		var result struct{ Rows []json.RawMessage }
		require.NoError(b, json.Unmarshal(output, &result))
		return len(result.Rows)
	}
}
