package lakecopilot_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	linkPattern        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`) // relative links only
	codePattern        = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	headingPattern     = regexp.MustCompile(`(?m)^#+ (.+?)\r?$`)
	punctuationPattern = regexp.MustCompile(`[^\w -]`)
)

// listAnchors returns the anchors that GitHub gives to the headings of a Markdown file.
func listAnchors(t *testing.T, path string) (anchors []string) {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, match := range headingPattern.FindAllStringSubmatch(string(content), -1) {
		heading := punctuationPattern.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(heading, " ", "-"))
	}
	return anchors
}

func TestDocumentationLinksResolve(t *testing.T) {
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*/README.md"} {
		pages, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, pages, pattern)
		for _, page := range pages {
			content, err := os.ReadFile(page)
			require.NoError(t, err)
			for _, link := range linkPattern.FindAllStringSubmatch(codePattern.ReplaceAllString(string(content), ""),
				-1) {
				target, anchor := page, link[2]
				if link[1] != "" {
					target = filepath.Join(filepath.Dir(page), link[1])
				}
				if _, err := os.Stat(target); assert.NoError(t, err, page) && anchor != "" {
					assert.Contains(t, listAnchors(t, target), anchor, "%s links to %s", page, target)
				}
			}
		}
	}
}
