package lakecopilot_test

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	maxLineWidth = 120 // in characters; a tab is one
	// lineWidthBaseline lists the hashes of the wide lines that predate the limit. The check therefore needs no git
	// history, and a line loses its exemption when it is edited. Add nothing to it.
	lineWidthBaseline = ".ci/line_width_baseline.txt"
)

func TestNewLinesFitTheWidthLimit(t *testing.T) {
	baseline, err := os.ReadFile(lineWidthBaseline)
	require.NoError(t, err)
	exemptHashes, fileCount := strings.Fields(string(baseline)), 0
	require.NoError(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		fileCount++
		lines := findWideLines(t, string(source))
		for _, number := range slices.Sorted(maps.Keys(lines)) {
			if !slices.Contains(exemptHashes, hashLine(lines[number])) {
				t.Errorf("%s:%d has %d characters; the limit is %d",
					path, number, utf8.RuneCountInString(lines[number]), maxLineWidth)
			}
		}
		return nil
	}))
	assert.Positive(t, fileCount)
}

func TestOnlyLinesThatCannotBeWrappedAreExempt(t *testing.T) {
	source := strings.ReplaceAll(`package p
// LONG
const a = "LONG"
const b = 'first line
LONG'
type c struct {
	D int 'json:"LONG"'
}`, "LONG", strings.Repeat("x", maxLineWidth))
	lines := findWideLines(t, strings.ReplaceAll(source, "'", "`"))
	assert.Equal(t, []int{2, 3}, slices.Sorted(maps.Keys(lines)))
}

// hashLine ignores white space, which gofmt changes when it indents or aligns a line.
func hashLine(line string) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(line), "")))
	return fmt.Sprintf("%x", sum[:4])
}

// findWideLines returns the lines over maxLineWidth by line number. It omits those that cannot be wrapped: lines with a
// struct tag, and the lines of a multi-line raw string.
func findWideLines(t *testing.T, source string) map[int]string {
	wideLines := map[int]string{}
	for i, line := range strings.Split(source, "\n") {
		if line = strings.TrimSuffix(line, "\r"); utf8.RuneCountInString(line) > maxLineWidth {
			wideLines[i+1] = line
		}
	}
	fileSet := token.NewFileSet()
	file, err := parser.ParseFile(fileSet, "", source, parser.SkipObjectResolution)
	require.NoError(t, err)
	for node := range ast.Preorder(file) {
		first, last := fileSet.Position(node.Pos()).Line, fileSet.Position(node.End()).Line
		switch node := node.(type) {
		case *ast.Field:
			if node.Tag != nil {
				delete(wideLines, last)
			}
		case *ast.BasicLit:
			for number := first; first < last && number <= last; number++ {
				delete(wideLines, number)
			}
		}
	}
	return wideLines
}
