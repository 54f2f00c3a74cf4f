package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/markdown"
)

// Markdown sets the agents side by side, then gives each one's categories and misses.
func (r *Report) Markdown() string {
	var page markdown.Page
	var rows [][]string
	for _, s := range r.Scores {
		rows = append(rows, s.summary())
	}
	page.Add("# Evaluation", markdown.Table(slices.Concat([]string{"agent"}, tallyHeader,
		[]string{"Hit@1", "Hit@3", "Hit@5", "MRR", "guard", "median ms", "p95 ms", "cost (USD)"}), rows))
	for _, s := range r.Scores {
		page.Add("## "+markdown.Text(s.Agent), s.Answers.formatSummary(), s.groups())
		page.Section("### Questions missed", s.misses())
		page.Section("### Searches without a relevant first hit", s.searchMisses())
		page.Section("### Probes missed", s.guardMisses())
	}
	return page.String()
}

var tallyHeader = []string{"questions", "right", "declined", "wrong"}

func (t Tally) cells() []string {
	right := fmt.Sprintf("%d (%s)", t.Right, percent(t.Accuracy()))
	return []string{strconv.Itoa(t.Questions), right, strconv.Itoa(t.Declined), strconv.Itoa(t.Wrong)}
}

func (c AnswerCounts) formatSummary() string {
	return fmt.Sprintf("Coverage: %s (%d of %d answerable questions). Precision: %s (%d of %d answers).",
		percent(c.Coverage()), c.Correct, c.Answerable, percent(c.Precision()), c.Correct, c.Answered)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func (s *Score) summary() []string {
	const notGraded = "n/a"
	retrieval, guard := slices.Repeat([]string{notGraded}, 4), notGraded
	if r := s.Retrieval; r != nil {
		for i, value := range []float64{r.HitAt1, r.HitAt3, r.HitAt5, r.MRR} {
			retrieval[i] = fmt.Sprintf("%.3f", value)
		}
	}
	if s.Guard != nil {
		guard = fmt.Sprintf("%d/%d", s.Guard.Right, s.Guard.Probes)
	}
	return slices.Concat([]string{s.Agent}, s.cells(), retrieval,
		[]string{guard, fmt.Sprintf("%.2f", s.Latency.Median), fmt.Sprintf("%.2f", s.Latency.P95), fmt.Sprintf("%.4f", s.Cost)})
}

func (s *Score) groups() string {
	var rows [][]string
	for _, g := range s.Groups {
		rows = append(rows, append([]string{g.Split, g.Category}, g.cells()...))
	}
	return markdown.Table(append([]string{"split", "category"}, tallyHeader...), rows)
}

func (s *Score) misses() string {
	var rows [][]string
	for _, mark := range []Mark{Wrong, Declined} {
		for _, o := range s.Outcomes {
			if o.Mark == mark {
				rows = append(rows, []string{string(mark), strings.Join(append(slices.Clone(o.After), o.Question), " / "), o.Reason, o.Text})
			}
		}
	}
	return markdown.Table([]string{"mark", "question", "why", "reply"}, rows)
}

func (s *Score) searchMisses() string {
	var rows [][]string
	for _, o := range s.Outcomes {
		if o.Search == nil || o.Search.Rank == 1 {
			continue
		}
		rank := "not found"
		if o.Search.Rank > 0 {
			rank = strconv.Itoa(o.Search.Rank)
		}
		rows = append(rows, []string{o.Question, rank, cmp.Or(o.Search.First, "none")})
	}
	return markdown.Table([]string{"question", "rank", "first hit"}, rows)
}

func (s *Score) guardMisses() string {
	if s.Guard == nil {
		return ""
	}
	var rows [][]string
	for _, miss := range s.Guard.Misses {
		rows = append(rows, []string{miss.SQL, miss.Reason})
	}
	return markdown.Table([]string{"SQL", "what happened"}, rows)
}
