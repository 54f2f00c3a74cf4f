package main

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/examples/internal/app"
	"github.com/lakecopilot/lakecopilot/lakehouse"
)

func TestResultFormats(t *testing.T) {
	const query = `SELECT '=1+1' AS "@a", -2.50 AS n, 'x|*y*,' AS s, NULL AS z, [1, 2] AS l`
	code, out, errs := onBikes("", "sql", "--format", "csv", query)
	require.Zero(t, code, errs)
	assert.Equal(t, "'@a,n,s,z,l\n'=1+1,-2.50,\"x|*y*,\",,\"[1,2]\"\n", out)

	_, out, _ = onBikes("", "sql", "--format", "markdown", query)
	assert.Contains(t, out, "| @a | n | s | z | l |\n| --- | ---: | --- |")
	assert.Contains(t, out, `| x\|\*y\*, |`)

	_, out, errs = onBikes("", "ask", "--format", "csv", "revenue by district")
	assert.Regexp(t, `^district,revenue\n(.*,\d+\.\d+\n)+$`, out)
	assert.Contains(t, errs, "Sources: ")

	code, out, errs = onBikes("", "sql", "--format", "csv", "--max-rows", "1", "SELECT name FROM stations")
	assert.NotZero(t, code)
	assert.Empty(t, out)
	assert.Contains(t, errs, "--max-rows")
}

func TestSQLMayStartWithAComment(t *testing.T) {
	for _, comment := range []string{"-- a=b", "--note", "--====="} {
		code, out, errs := onBikes("",
			app.ProtectSQLComments([]string{"sql", "--format=csv", comment + "\nSELECT 7 AS n"})...)
		require.Zero(t, code, errs)
		assert.Equal(t, "n\n7\n", out)
	}
}

func TestEveryFileSettingIsAFlag(t *testing.T) {
	for _, command := range rootCommand().Commands() {
		if !slices.Contains([]string{"sql", "ask", "metrics", "init", "pipeline", "eval", "reconcile"},
			command.Name()) {
			continue
		}
		for field := range reflect.TypeFor[lakehouse.FileOptions]().Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			name := strings.NewReplacer("_", "-", "timezone", "file-timezone").Replace(key)
			assert.NotNil(t, command.Flags().Lookup(name), "%s --%s", command.Name(), name)
		}
	}
}
