package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/lakecopilot/lakecopilot/internal/markdown"
)

// Markdown renders the catalog as one page, with a Mermaid diagram of the joins. The catalog's own
// text is escaped, so that none of it becomes markup.
func (c *Catalog) Markdown() string {
	var page markdown.Page
	page.Add("# Catalog", markdown.Text(fmt.Sprintf("Dates are in the time zone %s. Weeks start on %s, and fiscal years in %s. %s",
		cmp.Or(c.Timezone, "UTC"), c.WeekStart.Weekday(), c.FiscalYearStart.Month(), sentence("Money is in", c.Currency))))
	page.Section("## Joins", c.diagram())
	published := slices.DeleteFunc(slices.Clone(c.Metrics), func(m Metric) bool { return m.Hidden })
	page.Section("## Metrics", tableOf(published,
		[]string{"metric", "description", "definition", "format", "also called"}, func(m Metric) []string {
			return []string{m.Name, m.Description, m.Definition(), string(cmp.Or(m.Format, FormatNumber)), listed(append([]string{m.Label}, m.Synonyms...))}
		}))
	page.Add("## Tables")
	for i := range c.Tables {
		page.Add(c.tableBlocks(&c.Tables[i])...)
	}
	page.Section("## Glossary", tableOf(c.Glossary, []string{"term", "definition", "filter", "also called"}, func(t Term) []string {
		return []string{t.Term, t.Definition, t.Filter, listed(t.Synonyms)}
	}))
	page.Section("## Business rules", tableOf(c.BusinessRules, []string{"rule", "text"}, func(r BusinessRule) []string {
		return []string{cmp.Or(r.Title, r.Name), r.Text}
	}))
	page.Section("## Verified questions",
		tableOf(c.VerifiedQuestions, []string{"question", "answer"}, func(q VerifiedQuestion) []string {
			if r := q.Request; r != nil {
				return []string{q.Question, sentence("Metrics:", listed(r.Metrics)) +
					sentence("By:", listed(append([]string{r.Grain}, r.GroupBy...))) +
					sentence("Only:", listed(r.Terms))}
			}
			return []string{q.Question, q.SQL}
		}))
	page.Section("## Roles", tableOf(c.Roles, []string{"role", "description", "row filters", "masks", "granted",
		"hidden", "revealed", "documents"}, func(r Role) []string {
		return []string{r.Name, r.Description, pairs(r.RowFilters), pairs(r.Masks), listed(r.Grants), listed(r.Hide),
			listed(r.Reveal), listed(r.Documents)}
	}))
	return page.String()
}

// Definition returns the metric's SQL with its table and settings, in one phrase.
func (m *Metric) Definition() string {
	definition := strings.TrimSpace(m.SQL)
	for _, clause := range [][2]string{
		{" over ", m.Table}, {" where ", m.Filter}, {", dated by ", m.Time},
		{", taken on each period's ", m.SemiAdditive}, {", over the rows active in each period: ", m.Active},
		{", with the window ", m.Window},
		{" ending on the day of each period that is ", m.WindowAt}, {", set back by ", m.Offset},
	} {
		if clause[1] != "" {
			definition += clause[0] + clause[1]
		}
	}
	return definition
}

func (c *Catalog) tableBlocks(t *Table) []string {
	facts := sentence("Grain:", t.Grain) + sentence("Primary key:", listed(t.PrimaryKey)) + sentence("Label:", t.Label) +
		sentence("Business key:", listed(t.BusinessKey)) + sentence("Valid from:", t.ValidFrom) +
		sentence("Valid to:", t.ValidTo) +
		sentence("Time:", t.Time) + sentence("Also called:", listed(t.Synonyms))
	joins := c.Joins(t)
	columns := tableOf(t.Columns, []string{"column", "type", "description", "notes"}, func(column Column) []string {
		var notes string
		if column.PII {
			notes = "Personal data; only a role that reveals it can read it. "
		}
		for _, join := range joins {
			if i := slices.Index(join.FromColumns, column.Name); i >= 0 {
				notes += sentence("Points to", join.To.Name+"."+join.ToColumns[i]) + sentence("Role:", join.Role)
			}
		}
		notes += sentence("Also called:", listed(column.Synonyms))
		for _, value := range slices.Sorted(maps.Keys(column.Values)) {
			notes += sentence(value+" is also", listed(column.Values[value]))
		}
		return []string{column.Name, column.Type, column.Description, notes}
	})
	return []string{"### " + markdown.Text(t.Name), markdown.Text(t.Description), markdown.Text(facts), columns}
}

// diagram draws an arrow from each table to those that it points to.
func (c *Catalog) diagram() string {
	var nodes, arrows []string
	numbers := map[*Table]int{}
	node := func(t *Table) int {
		if numbers[t] == 0 {
			numbers[t] = len(numbers) + 1
			nodes = append(nodes, fmt.Sprintf(`  t%d["%s"]`, numbers[t], mermaidText(t.Name)))
		}
		return numbers[t]
	}
	for i := range c.Tables {
		for _, join := range c.Joins(&c.Tables[i]) {
			arrows = append(arrows, fmt.Sprintf(`  t%d -->|"%s"| t%d`, node(join.From), mermaidText(listed(join.FromColumns)), node(join.To)))
		}
	}
	if len(arrows) == 0 {
		return ""
	}
	return "Each arrow runs from many rows to one.\n\n```mermaid\nflowchart LR\n" + strings.Join(append(nodes, arrows...), "\n") + "\n```"
}

// mermaidText writes all but the plainest characters as Mermaid's numeric entity codes.
func mermaidText(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" _.,", r) {
			safe.WriteRune(r)
		} else {
			fmt.Fprintf(&safe, "#%d;", r)
		}
	}
	return safe.String()
}

func tableOf[T any](items []T, header []string, row func(T) []string) string {
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	return markdown.Table(header, rows)
}

// sentence returns nothing if there is no value.
func sentence(start, value string) string {
	if value == "" {
		return ""
	}
	return start + " " + strings.TrimSuffix(value, ".") + ". "
}

func listed(items []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(items), func(item string) bool { return item == "" }), ", ")
}

func pairs(rules map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		parts = append(parts, name+": "+rules[name])
	}
	return strings.Join(parts, "; ")
}
