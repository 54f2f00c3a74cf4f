package retrieve

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
)

// ChunkMarkdown cuts Markdown at its headings, and a long section at its paragraphs. A document's
// Title is its chain of headings, as in "Returns > Refunds", and its ID is source:line.
func ChunkMarkdown(source string, content []byte) ([]Document, error) {
	content, err := decode(source, content)
	if err != nil {
		return nil, err
	}
	body := withoutFrontMatter(content)
	line := 1 + bytes.Count(content[:len(content)-len(body)], []byte("\n"))

	var docs []Document
	var chain []heading
	all := append([]heading{{}}, headings(body)...) // the first stands for the text before any heading
	for i, h := range all {
		end := len(body)
		if i+1 < len(all) {
			end = all[i+1].start
		}
		chain = append(slices.DeleteFunc(chain, func(above heading) bool { return above.level >= h.level }), h)
		doc := Document{ID: fmt.Sprintf("%s:%d", source, line), Source: source, Title: cmp.Or(titleOf(chain), path.Base(source))}
		if len(chain) > 2 {
			doc.Keywords = []string{h.title}
		}
		docs = appendChunks(docs, doc, string(body[h.end:end]))
		line += bytes.Count(body[h.start:end], []byte("\n"))
	}
	return docs, nil
}

// A heading lies on the whole lines from start to end.
type heading struct {
	level, start, end int
	title             string
}

func titleOf(chain []heading) string {
	var titles []string
	for _, h := range chain[1:] {
		titles = append(titles, h.title)
	}
	return strings.Join(titles, " > ")
}

func headings(body []byte) []heading {
	// Without the parsers of quotes, lists and inline marks nothing nests, so time stays linear.
	blocks := parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(parser.NewCodeBlockParser(), 3),
		util.Prioritized(parser.NewATXHeadingParser(), 4),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 5),
		util.Prioritized(parser.NewParagraphParser(), 6),
	))
	var found []heading
	for node := blocks.Parse(body).FirstChild(); node != nil; node = node.NextSibling() {
		h, ok := node.(*ast.Heading)
		if !ok || len(h.Source()) == 0 {
			continue
		}
		first, last := h.Source()[0], h.Source()[len(h.Source())-1]
		start, end := bytes.LastIndexByte(body[:first.Start], '\n')+1, lineEnd(body, last.Start)
		if h.HeadingKind == ast.HeadingKindSetext {
			if startsListOrQuote(body[first.Start:last.Stop]) {
				continue // the dashes below are a rule
			}
			end = lineEnd(body, end)
		}
		found = append(found, heading{h.Level, start, end, strings.Join(strings.Fields(string(body[first.Start:last.Stop])), " ")})
	}
	return found
}

// startsListOrQuote reports whether any line of a paragraph has the marker of a list item or quote.
func startsListOrQuote(paragraph []byte) bool {
	for line := range strings.Lines(string(paragraph)) {
		marker, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if slices.Contains([]string{"-", "*", "+", ">", "1.", "1)"}, marker) {
			return true
		}
	}
	return false
}

func lineEnd(body []byte, from int) int {
	if at := bytes.IndexByte(body[from:], '\n'); at >= 0 {
		return from + at + 1
	}
	return len(body)
}

func withoutFrontMatter(content []byte) []byte {
	if rest, fenced := bytes.CutPrefix(content, []byte("---\n")); fenced {
		matter, body, closed := bytes.Cut(rest, []byte("\n---\n"))
		if first, _, _ := bytes.Cut(matter, []byte("\n")); closed && bytes.Contains(first, []byte(":")) {
			return body
		}
	}
	return content
}
