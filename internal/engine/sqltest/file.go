package sqltest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Case is one block of a text file. Blocks stand between empty lines, and may begin with
// comments that start with "--". A block is "TABLE name AS" and a query, or a query and its outcome:
//
//	SELECT 1, 'a'
//	----
//	INTEGER | VARCHAR
//	1 | a
//
// "---- error: words" expects a failure whose message has those words, and "---- digest: text" a result
// whose Rows.ComputeDigest is that text. Every outcome is DuckDB's, but for those marked "----!". Order
// counts where the query's last line has ORDER BY outside parentheses. Lines of the form
// "expression => value | TYPE" or "expression => error: words" are a case each, with "=>!" as the mark.
type Case struct {
	Line  int
	Table string // set where the case creates a table
	Query string
	Own   bool   // the outcome is not DuckDB's
	Error string // empty where Want or Digest holds
	Want  Rows
	// Digest replaces Want for a result that is too long to list.
	Digest string
}

const (
	cellSeparator = " | "
	errorPrefix   = "error: "
	digestPrefix  = "digest: "
)

var (
	tableBlock     = regexp.MustCompile(`(?s)^TABLE (\w+) AS\s(.*)`)
	queryBlock     = regexp.MustCompile(`(?s)^(.*?)\n----(!?)\s(.*)`)
	expressionLine = regexp.MustCompile(`^(.*?) =>(!?) (.*)`)
	finalOrder     = regexp.MustCompile(`ORDER BY [^()\n]*$`)
)

// Ordered reports whether the order of the case's rows counts.
func (c Case) Ordered() bool { return finalOrder.MatchString(c.Query) }

// ReadFiles returns the cases of each text file in a folder, by the file's name.
func ReadFiles(folder string) (map[string][]Case, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	files := map[string][]Case{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		if files[entry.Name()], err = parseCases(strings.ReplaceAll(string(text), "\r\n", "\n")); err != nil {
			return nil, fmt.Errorf("%s:%w", entry.Name(), err)
		}
	}
	return files, nil
}

func parseCases(text string) (cases []Case, err error) {
	line := 1
	for block := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n\n") {
		next := line + strings.Count(block, "\n") + 2
		for ; strings.HasPrefix(block, "-- "); line++ {
			_, block, _ = strings.Cut(block, "\n")
		}
		if match := tableBlock.FindStringSubmatch(block); match != nil {
			cases = append(cases, Case{Line: line, Table: match[1], Query: match[2]})
		} else if match := queryBlock.FindStringSubmatch(block); match != nil {
			cases = append(cases, newCase(line, match[1], match[2], match[3]))
		} else {
			for expression := range strings.Lines(block) {
				match := expressionLine.FindStringSubmatch(expression)
				if match == nil {
					return nil, fmt.Errorf("%d: the case has no outcome", line)
				}
				if at := strings.LastIndex(match[3], cellSeparator); at >= 0 {
					match[3] = match[3][at+len(cellSeparator):] + "\n" + match[3][:at]
				}
				cases, line = append(cases, newCase(line, "SELECT "+match[1], match[2], match[3])), line+1
			}
		}
		line = next
	}
	return cases, nil
}

func newCase(line int, query, mark, outcome string) Case {
	c := Case{Line: line, Query: query, Own: mark != ""}
	if words, failed := strings.CutPrefix(outcome, errorPrefix); failed {
		c.Error = words
		return c
	}
	if digest, isDigest := strings.CutPrefix(outcome, digestPrefix); isDigest {
		c.Digest = digest
		return c
	}
	for i, row := range strings.Split(outcome, "\n") {
		cells := strings.Split(row, cellSeparator)
		if i == 0 {
			c.Want.Types = cells
			continue
		}
		for j, cell := range cells {
			if text, err := strconv.Unquote(cell); err == nil && cell[0] == '"' {
				cells[j] = text
			}
		}
		c.Want.Cells = append(c.Want.Cells, cells)
	}
	return c
}

// maxListedBytes is the size above which FormatCase writes a digest instead of the rows.
const maxListedBytes = 100

// FormatCase returns the block of a text file that expects the given rows from query.
func FormatCase(query string, expected Rows) string {
	if text := expected.String(); len(text) <= maxListedBytes {
		return query + "\n----\n" + text
	}
	return query + "\n---- " + digestPrefix + expected.ComputeDigest(Case{Query: query}.Ordered())
}

// String spells the rows as a text file holds them. A value that would be misread stands in Go's quotes.
func (r Rows) String() string {
	lines := []string{strings.Join(r.Types, cellSeparator)}
	for _, row := range r.Cells {
		cells := slices.Clone(row)
		for i, cell := range cells {
			if cell == "" || cell != strings.TrimSpace(cell) || strings.ContainsAny(cell, "\"\n") {
				cells[i] = strconv.Quote(cell)
			}
		}
		lines = append(lines, strings.Join(cells, cellSeparator))
	}
	return strings.Join(lines, "\n")
}
