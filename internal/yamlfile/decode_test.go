package yamlfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/yamlfile"
)

func TestAliasesAreBoundedInsideCustomUnmarshalers(t *testing.T) {
	list := func(item string, count int) string { return "[" + strings.Repeat(item+", ", count) + "]" }
	var target struct {
		Names []yamlfile.Names   `yaml:"names"`
		Lists [][]yamlfile.Names `yaml:"lists"`
	}
	_, err := yamlfile.Decode("f", []byte("names: &n [&a "+list("x", 20)+", *a]\nlists: "+list("*n", 20)), &target)
	require.NoError(t, err)
	assert.Len(t, target.Lists[19][1], 20)

	for _, text := range []string{
		"names: &n [&a " + list("x", 1000) + ", " + strings.Repeat("*a, ", 100) + "]\nlists: " + list("*n", 100),
		"names: &n [*n]",
	} {
		_, err = yamlfile.Decode("f", []byte(text), &target)
		assert.ErrorContains(t, err, "f: excessive aliasing")
	}
}

func TestIndentationTabIsNamed(t *testing.T) {
	for text, line := range map[string]string{
		"a:\n\tb: 1\n": "2", "a:\n  b: 1\n\n\tc: 2\n": "4", "a:\n  - x\n \t- y\n": "3",
	} {
		var target map[string]any
		_, err := yamlfile.Decode("f.yml", []byte(text), &target)
		assert.ErrorContains(t, err, "f.yml:"+line+": this line is indented with a tab", text)
	}
}
