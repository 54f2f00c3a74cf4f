package markdown_test

import (
	"html"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/v2/parser"
	renderer "github.com/yuin/goldmark/v2/renderer/html"
	"pgregory.net/rapid"

	"github.com/lakecopilot/lakecopilot/internal/markdown"
)

func TestAnyTextRendersAsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := "1" + rapid.StringOfN(rapid.SampledFrom([]rune("a1 \n\t_*`[]()<>&#!-+=.|~\\:;")), 0, 12, -1).Draw(t, "text")
		text = text[rapid.IntRange(0, 1).Draw(t, "start"):] + "z"
		var page strings.Builder
		source := []byte(markdown.Text(text))
		require.NoError(t, renderer.New().Render(&page, source, parser.New().Parse(source)))
		assert.Equal(t, "<p>"+html.EscapeString(strings.Join(strings.Fields(text), " "))+"</p>\n", page.String())
	})
}

func TestACellStaysOneCell(t *testing.T) {
	assert.Equal(t, "| net_revenue |\n|---|\n| a\\|b c |", markdown.Table([]string{"net_revenue"}, [][]string{{"a|b\nc"}}))
}
