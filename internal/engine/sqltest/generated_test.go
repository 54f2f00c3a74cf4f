package sqltest

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine"
)

var exhaustive = flag.Bool("exhaustive", false, "run each generated case under every configuration that suits its file")

// generatedFiles lists the files of cases in the directory "generated", which internal/bench/differential writes.
var generatedFiles = []struct {
	name string
	// minBatchRows excludes the configurations whose batches are too small for the file's tables.
	minBatchRows int
	// canSpill is false if the tables are too large for the tiny blocks of forced spilling.
	canSpill bool
}{
	{"small.txt", 1, true},
	{"medium.txt", 7, true},
	{"large.txt", 4096, false},
}

// getStride returns n such that a configuration runs every nth case. Spilling takes ten times as long as the rest.
func getStride(options engine.Options) int {
	switch {
	case *exhaustive || options == engine.Options{}:
		return 1
	case options.ForceSpill:
		return 11
	default:
		return 4
	}
}

const (
	// maxFailureCount ends a file's run, since a broken operator fails hundreds of cases.
	maxFailureCount = 5
	// queryTimeout makes a query that hangs fail with its text.
	queryTimeout = 3 * time.Minute
)

func TestGeneratedCases(t *testing.T) {
	files, err := ReadFiles("generated")
	require.NoError(t, err)
	require.Len(t, files, len(generatedFiles)+1)
	base := NewDatabase(engine.Options{})
	for _, c := range files["tables.txt"] {
		require.NoError(t, base.Create(t.Context(), c.Table, c.Query), c.Table)
	}
	for _, file := range generatedFiles {
		require.NotEmpty(t, files[file.name])
		for configurationIndex, options := range Configurations {
			if options.BatchRows != 0 && options.BatchRows < file.minBatchRows || options.ForceSpill && !file.canSpill {
				continue
			}
			t.Run(fmt.Sprintf("%s/configuration%d", file.name, configurationIndex), func(t *testing.T) {
				db, failureCount := base.Reopen(options), 0
				for i, c := range files[file.name] {
					if (i+configurationIndex)%getStride(options) != 0 {
						continue
					}
					if difference := findDifference(t, db, c); difference != "" {
						t.Errorf("%s:%d under %+v\n%s\n%s", file.name, c.Line, options, c.Query, difference)
						failureCount++
					}
					require.Less(t, failureCount, maxFailureCount)
				}
			})
		}
	}
}

// findDifference runs c and describes how its values differ from those expected, or returns "".
func findDifference(t *testing.T, db *Database, c Case) string {
	ctx, cancel := context.WithTimeout(t.Context(), queryTimeout)
	defer cancel()
	actual, err := db.Query(ctx, c.Query)
	if err != nil {
		return "error: " + err.Error()
	}
	if c.Digest == "" {
		return c.Want.Difference(actual, c.Ordered())
	}
	digest := actual.ComputeDigest(c.Ordered())
	if digest == c.Digest {
		return ""
	}
	actual.Cells = actual.Cells[:min(len(actual.Cells), 10)]
	return fmt.Sprintf("expected digest %s, actual %s; first rows:\n%s", c.Digest, digest, actual)
}

func TestDigestIgnoresOnlyRowOrderAndRoundingErrors(t *testing.T) {
	newRows := func(cells ...[]string) Rows { return Rows{[]string{"VARCHAR", "VARCHAR", "DOUBLE"}, cells} }
	first, second := []string{"a", "b", "0.3"}, []string{"c", "", "0.0"}
	expected := newRows(first, second).ComputeDigest(false)
	assert.Equal(t, expected,
		newRows([]string{"c", "", "-1e-17"}, []string{"a", "b", "0.30000000000000004"}).ComputeDigest(false))
	assert.NotEqual(t, newRows(first, second).ComputeDigest(true), newRows(second, first).ComputeDigest(true))
	for _, changed := range [][]string{
		{"", "c", "0.0"}, {"c", "", "0.000001"}, {"c", "", "NULL"}, {"c", "", "nan"}, slices.Clone(first),
	} {
		assert.NotEqual(t, expected, newRows(first, changed).ComputeDigest(false), changed)
	}
}
