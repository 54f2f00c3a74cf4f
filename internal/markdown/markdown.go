// Package markdown writes users' text into Markdown pages, where it must stay text.
package markdown

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var (
	markup = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`,
		"#", `\#`, "$", `\$`, "&", "&amp;", "<", "&lt;", ">", "&gt;")
	// An underscore between letters or digits marks nothing, so names such as net_revenue stay legible.
	underscores = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[\pL\pN]+(?:_+[\pL\pN]+)*|_`)
	})
	listMarker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d*)([-+=.)](?:\s|$)|[-=]{2})`)
	})
)

// Text returns one line that renders as the text, in a paragraph, a heading or a table's cell.
func Text(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	text = underscores().ReplaceAllStringFunc(markup.Replace(strings.Join(words, " ")), func(word string) string {
		if word == "_" {
			return `\_`
		}
		return word
	})
	return listMarker().ReplaceAllString(text, `$1\$2`)
}

// Table returns a table of plain text, or nothing if there are no rows.
func Table(header []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	lines := []string{row(header), strings.Repeat("|---", len(header)) + "|"}
	for _, cells := range rows {
		lines = append(lines, row(cells))
	}
	return strings.Join(lines, "\n")
}

func row(cells []string) string {
	var line strings.Builder
	for _, cell := range cells {
		line.WriteString("| " + Text(cell) + " ")
	}
	return line.String() + "|"
}

// A Page is a list of blocks, each already Markdown.
type Page []string

// Add appends the blocks that are not empty.
func (p *Page) Add(blocks ...string) {
	for _, block := range blocks {
		if block != "" {
			*p = append(*p, block)
		}
	}
}

// Section appends a heading and its body, unless the body is empty.
func (p *Page) Section(heading, body string) {
	if body != "" {
		p.Add(heading, body)
	}
}

func (p Page) String() string { return strings.Join(p, "\n\n") }
