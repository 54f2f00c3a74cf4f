package lakecopilot_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/lakecopilot/lakecopilot/"

// mayImport lists, for each folder, what its packages may import of ours besides one another. The
// longest folder that holds a package applies. A trailing slash stands for a whole tree.
var mayImport = map[string][]string{
	"internal/sql":         {},
	"internal/sparkerror":  {},
	"internal/store":       {"lakehouse/storage"},
	"internal/arrowrows":   {"internal/engine/vector", "internal/sql"},
	"lakehouse/storage":    {},
	"lakehouse/configfile": {},
	"lakehouse/engines":    {"lakehouse/spark", "lakehouse/warehouse/"},
	"lakehouse/records":    {"internal/"},
	"lakehouse/lakesql":    {"lakehouse", "internal/arrowrows"},
	"internal/swar":        {},
	"internal/textparse":   {"internal/swar"},
	"internal/source":      {},
	"internal/yamlfile":    {"lakehouse/configfile"},
	"internal/cleartext":   {},
	"internal/markdown":    {},
	"internal/engine":      {"internal/sql/", "internal/source", "internal/swar", "internal/textparse"},
	"internal/workspace":   {"internal/engine/", "internal/sql/", "internal/source"},
	"internal/files": {"internal/swar", "internal/textparse", "internal/engine/vector", "internal/sql/",
		"internal/source", "internal/store"},
	"internal/parallel":  {},
	"internal/snapshots": {"internal/source", "internal/store"},
	"internal/datafile": {"internal/engine/vector", "internal/files/", "internal/parallel", "internal/source",
		"internal/store"},
	"internal/delta": {"internal/datafile", "internal/parallel", "internal/engine/vector", "internal/files/",
		"internal/sql/", "internal/source", "internal/store"},
	"guard":    {"internal/sql/"},
	"retrieve": {"internal/cleartext"},
	"lakehouse/catalog": {"lakehouse/configfile", "guard", "internal/markdown", "internal/sql/",
		"internal/yamlfile"},
	"internal/ranker":      {},
	"internal/dialogue":    {},
	"internal/questionset": {"internal/dialogue", "lakehouse", "lakehouse/catalog", "planner"},
	"planner":              {"lakehouse/catalog", "internal/ranker", "internal/sql/"},
	"dq": {"lakehouse/configfile", "internal/engine/", "internal/sql/", "internal/workspace",
		"internal/yamlfile"},
	"scd2": {"lakehouse/configfile", "internal/source", "internal/engine/", "internal/sql/",
		"internal/workspace", "internal/yamlfile"},
	"lakehouse":           {"lakehouse/configfile", "lakehouse/storage", "internal/"},
	"lakehouse/profile":   {"lakehouse", "lakehouse/catalog/", "internal/"},
	"lakehouse/warehouse": {"lakehouse", "guard/", "internal/"},
	"lakehouse/spark":     {"lakehouse", "lakehouse/warehouse", "guard", "internal/"},
	"lakehouse/pipeline":  {"lakehouse/configfile", "lakehouse", "dq", "scd2", "internal/"},
	"lakehouse/unity":     {"lakehouse", "lakehouse/catalog", "internal/sql/"},
	"agent":               {"guard/", "retrieve/", "lakehouse/", "planner/", "dq", "scd2", "internal/"},
	"mcpadapter":          {"agent/", "internal/cleartext"},
	"examples":            {"agent/", "mcpadapter", "guard/", "retrieve/", "lakehouse/", "planner", "dq", "scd2"},
}

// onlyIn names the one tree that may import an outside module.
var onlyIn = map[string]string{
	"github.com/xwb1989/sqlparser":       "internal/sql",
	"github.com/apache/iceberg-go":       "lakehouse/iceberg",
	"github.com/trinodb":                 "lakehouse/warehouse/trino",
	"github.com/jackc":                   "lakehouse/warehouse/postgres",
	"github.com/apache/spark-connect-go": "lakehouse/spark",
	"github.com/duckdb":                  "internal/bench",
}

func within(name, tree string) bool { return name == tree || strings.HasPrefix(name, tree+"/") }

// sourceImports returns what the files of each package import, under any build tag, tests aside.
func sourceImports(t *testing.T) (imports map[string][]string, mains []string) {
	imports = map[string][]string{}
	require.NoError(t, filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		dir := path.Dir(filepath.ToSlash(name))
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || dir == "." || within(dir, "internal/bench") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		require.NoError(t, err)
		if file.Name.Name == "main" {
			mains = append(mains, dir)
		}
		for _, spec := range file.Imports {
			imported, err := strconv.Unquote(spec.Path.Value)
			require.NoError(t, err)
			imports[dir] = append(imports[dir], imported)
		}
		return nil
	}))
	return imports, mains
}

func ruleOf(dir string) (rule string) {
	for tree := range mayImport {
		if within(dir, tree) && len(tree) > len(rule) {
			rule = tree
		}
	}
	return rule
}

func TestImportsPointOneWay(t *testing.T) {
	imports, _ := sourceImports(t)
	for dir, names := range imports {
		rule := ruleOf(dir)
		assert.NotEmpty(t, rule, "no rule covers %s", dir)
		for _, name := range names {
			if ours, ok := strings.CutPrefix(name, module); ok && ruleOf(ours) != rule {
				assert.True(t, slices.ContainsFunc(mayImport[rule], func(allowed string) bool {
					return ours == allowed || strings.HasPrefix(ours+"/", allowed) && strings.HasSuffix(allowed, "/")
				}), "%s imports %s", dir, ours)
			}
			for outside, tree := range onlyIn {
				assert.False(t, within(name, outside) && !within(dir, tree), "%s imports %s", dir, name)
			}
		}
	}
}

// reach returns every outside package that a package of ours imports, itself or through others of ours.
func reach(imports map[string][]string, dir string) (outside []string) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(imports[dir]))) {
		if ours, ok := strings.CutPrefix(name, module); ok {
			outside = append(outside, reach(imports, ours)...)
		} else if host, _, _ := strings.Cut(name, "/"); strings.Contains(host, ".") {
			outside = append(outside, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(outside)))
}

func TestLightPackagesStayLight(t *testing.T) {
	imports, _ := sourceImports(t)
	assert.Equal(t, []string{"github.com/xwb1989/sqlparser"}, reach(imports, "guard"))
	for _, dir := range []string{"lakehouse/catalog", "planner", "retrieve"} {
		assert.NotContains(t, strings.Join(reach(imports, dir), " "), "arrow-go", dir)
	}
}

func TestOnlyExamplesArePrograms(t *testing.T) {
	_, mains := sourceImports(t)
	require.NotEmpty(t, mains)
	for _, dir := range mains {
		assert.True(t, within(dir, "examples"), dir)
	}
}
