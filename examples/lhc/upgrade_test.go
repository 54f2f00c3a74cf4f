package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A recordedQuery has the rows that a command returned before and after new files were loaded.
type recordedQuery struct {
	Arguments     []string
	Before, After json.RawMessage
}

// The release with state format 1 wrote testdata/format1_lake.zip from the pipeline.yml in it. That release also gave
// the rows in testdata/format1_rows.json, under the catalog.yml in it. Neither file may be regenerated.
func TestALakeOfTheFirstReleaseGivesTheSameRows(t *testing.T) {
	var recorded struct {
		NewFiles map[string]string `json:"new_files"`
		Queries  []recordedQuery
	}
	content, err := os.ReadFile("testdata/format1_rows.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(content, &recorded))
	require.NotEmpty(t, recorded.Queries)
	archive, err := zip.OpenReader("testdata/format1_lake.zip")
	require.NoError(t, err)
	defer archive.Close()
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", archive))

	for _, query := range recorded.Queries {
		assert.JSONEq(t, string(query.Before), queryRows(t, query.Arguments), "before: %v", query.Arguments)
	}
	for name, content := range recorded.NewFiles {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o644))
	}
	for range 2 { // the second run must load nothing
		runRootCommand(t, "pipeline", "pipeline.yml")
		for _, query := range recorded.Queries {
			assert.JSONEq(t, string(query.After), queryRows(t, query.Arguments), "after: %v", query.Arguments)
		}
	}
}

func runRootCommand(t *testing.T, arguments ...string) []byte {
	var output bytes.Buffer
	root := rootCommand()
	root.SetArgs(arguments)
	root.SetOut(&output)
	require.NoError(t, root.ExecuteContext(t.Context()), arguments)
	return output.Bytes()
}

// queryRows runs sql or ask on the current directory, and returns the rows as JSON.
func queryRows(t *testing.T, arguments []string) string {
	var reply struct {
		Rows   json.RawMessage
		Result struct{ Rows json.RawMessage }
	}
	output := runRootCommand(t, slices.Concat(arguments, []string{"--root", ".", "--json"})...)
	require.NoError(t, json.Unmarshal(output, &reply))
	return string(reply.Rows) + string(reply.Result.Rows)
}
