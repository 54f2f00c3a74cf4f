package english

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/ranker"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// A role is what a phrase does in the question. A keyword that stands alone has its category as its role.
type role string

const (
	showRole    role = "show"    // an output
	groupRole   role = "group"   // a breakdown
	mentionRole role = "mention" // names the rows that the question is about
	filterRole  role = "filter"
	keyRole     role = "key" // what to sort or rank by
	rankRole    role = "rank"
	limitRole   role = "limit"
	removedRole role = "removed" // a filter or breakdown that a follow-up takes away
)

var rolesByCategory = map[string][]role{
	"Entity": {showRole, groupRole, mentionRole}, "Field": {showRole, groupRole, mentionRole, keyRole},
	"Metric": {showRole, mentionRole, keyRole}, "Grain": {groupRole}, "Predicate": {filterRole}, "Rank": {rankRole},
	"Number": {limitRole}, "Window": {"window"}, "Comparative": {"comparative"},
}

var (
	markerCategories = words.NewSet(`not distinct versus together share growth cumulative trend sort direction head everything
		fullName filler same rest than comparative aggregate anaphor why`)
	followUpCategories = words.NewSet("remove continuation")
	cueWords           = words.NewSet(`each every per by whose with who which that where what how sorted sort order ordered and for
		of than not without have has show list find return give`)
)

// listClauses returns each role that an item starting at an index could have, scored by the words around it.
func (q *question) listClauses(start int) (clauses []*item) {
	for _, it := range q.chart[start] {
		roles := rolesByCategory[it.category]
		if markerCategories[it.category] || q.earlier != nil && followUpCategories[it.category] {
			roles = []role{role(it.category)}
		}
		for _, role := range roles {
			if q.canHaveRole(it, role) {
				clause := it.withRole(role)
				q.addContextFeatures(clause)
				clauses = append(clauses, clause)
			}
		}
	}
	return clauses
}

func (q *question) hasBreakdownCue(noun *item) bool {
	return q.hasWord(noun.start-5, noun.start, "by", "per", "each", "every", "across", "among", "between", "different",
		"various", "breakdown") ||
		q.hasWord(noun.end, noun.end+1, "wise", "breakdown", "split", "mix", "level") ||
		strings.HasSuffix(q.words[noun.end-1].Text, "wise")
}

// maxLimit is the largest number that is read as a count of rows.
const maxLimit = 1000

func (q *question) canHaveRole(it *item, role role) bool {
	switch role {
	case limitRole:
		limit, err := strconv.Atoi(it.literals[0])
		return err == nil && limit > 0 && limit <= maxLimit && it.quality == "" && !isYearNumber(it.literals[0])
	case mentionRole:
		return it.value.kind < aggregateValue && it.value.getTable() != nil && it.rule != "count" &&
			it.rule != "aggregate" && it.rule != "member noun"
	case groupRole:
		return it.rule != "member noun" && (it.category == "Grain" || q.hasBreakdownCue(it) || q.earlier != nil)
	case showRole:
		if it.category == "Metric" && it.isLeaf && it.isFuzzy && it.end == it.start+1 &&
			q.vocabulary.isVerb(q.words[it.start]) {
			return !slices.ContainsFunc(q.tableMentions, func(tag *item) bool {
				return tag.category == "Metric" && tag.start != it.start
			})
		}
		return it.value.isAggregated() || !q.hasWord(it.start-1, it.start, "per")
	case "aggregate":
		return it.argument == "avg" && it.siblings == nil
	case filterRole:
		return it.predicate.op != "" || it.predicate.kind != comparePredicate
	}
	return true
}

func (q *question) addContextFeatures(clause *item) {
	s, name, class := &clause.score, string(clause.role), clause.getClass()
	before, after := q.getClassBefore(clause.start), q.getClassAt(clause.end)
	q.addFeature(s, "role", name)
	q.addFeature(s, "role", name, class)
	q.addFeature(s, "roleRule", name, clause.rule)
	q.addFeature(s, "before", name, before)
	q.addFeature(s, "after", name, after)
	if clause.value == nil && clause.predicate == nil && clause.role != rankRole {
		return
	}
	q.addFeature(s, "before", name, class, before)
	q.addFeature(s, "after", name, class, after)
	q.addFeature(s, "before2", name, q.getClassBefore(clause.start-1), before)
	q.addFeature(s, "after2", name, after, q.getClassAt(clause.end+1))
	q.addFeature(s, "first", name, class, q.wordClasses[clause.start])
	if clause.category == "Entity" || clause.rule == "implied count" {
		table := clause.getTable()
		q.addFeature(s, "entity", name, clause.category, selectIf(table.Label != nil, "labelled",
			selectIf(table.Time.Column != nil, "event", "plain")), selectIf(clause.start == 0, "first", "later"))
	}
	if clause.category == "Entity" || clause.category == "Field" {
		last := q.words[clause.end-1]
		q.addFeature(s, "form", name, clause.category,
			selectIf(last.IsPlural(), "plural", selectIf(words.IsPast(last.Text), "past", "singular")))
	}
	for index := clause.start - 1; index >= max(clause.start-6, 0); index-- {
		if cue := q.words[index].Text; cueWords[cue] {
			q.addFeature(s, "cue", name, clause.category, cue)
			break
		}
	}
}

// A hypothesis is a sequence of clauses that covers a prefix of the question, as a linked list.
type hypothesis struct {
	previous *hypothesis
	clause   *item  // nil where a word was skipped
	last     *item  // the last clause that is not a filler
	link     *score // the features of this step, apart from those of clause
	total    float64
}

// Limits of the beam over clause sequences.
const (
	beamWidth  = 80
	beamMargin = 11
)

// violationPenalty is the cost of skipping a mandatory word, where that is allowed in order to explain a decline.
const violationPenalty = 20

// attachClauses returns the best sequences of clauses that cover the question, best first.
func (q *question) attachClauses(allowsViolations bool) ([]*hypothesis, error) {
	beams := make([][]*hypothesis, len(q.words)+1)
	beams[0] = []*hypothesis{{link: &score{}}}
	for start := range q.words {
		if err := q.ctx.Err(); err != nil {
			return nil, err
		}
		beam := pruneBeam(beams[start])
		if len(beam) == 0 {
			continue
		}
		clauses := q.listClauses(start)
		links, skips := map[*item][]score{}, map[*item]*score{}
		for _, h := range beam {
			if links[h.last] == nil {
				links[h.last] = lists.Map(clauses, func(clause *item) score {
					return q.scoreTransition(h.last, clause)
				})
				skips[h.last] = q.scoreSkip(h.last, start)
			}
			for i, clause := range clauses {
				link, last := &links[h.last][i], selectIf(clause.role == "filler", h.last, clause)
				beams[clause.end] = append(beams[clause.end],
					&hypothesis{h, clause, last, link, h.total + link.total + clause.total})
			}
			if !q.isMandatory[start] || allowsViolations {
				total := h.total + skips[h.last].total - selectIf(q.isMandatory[start], violationPenalty, 0.0)
				beams[start+1] = append(beams[start+1], &hypothesis{h, nil, h.last, skips[h.last], total})
			}
		}
	}
	return pruneBeam(beams[len(q.words)]), nil
}

func pruneBeam(beam []*hypothesis) []*hypothesis {
	if len(beam) == 0 {
		return nil
	}
	minTotal := slices.MaxFunc(beam,
		func(a, b *hypothesis) int { return cmp.Compare(a.total, b.total) }).total - beamMargin
	beam = slices.DeleteFunc(beam, func(h *hypothesis) bool { return h.total < minTotal })
	slices.SortStableFunc(beam, func(a, b *hypothesis) int { return cmp.Compare(b.total, a.total) })
	return beam[:min(len(beam), beamWidth)]
}

func (q *question) scoreSkip(last *item, index int) *score {
	s := &score{}
	s.include(q.skipScores[index])
	if last != nil && last.end == index {
		return s
	}
	q.addFeature(s, "skipAfterRole", string(last.getRoleOrNone()), q.wordClasses[index])
	return s
}

func (q *question) scoreTransition(last, clause *item) (s score) {
	s.features = make([]ranker.Feature, 0, 7)
	from, to := string(last.getRoleOrNone()), string(clause.role)
	q.addFeature(&s, "next", from, to)
	if last == nil {
		q.addFeature(&s, "next", from, to, clause.category, q.wordClasses[0])
		return s
	}
	link := "adjacent"
	if last.end < clause.start || q.isBoundary(clause.start) {
		link = q.getClassAt(last.end)
	}
	q.addFeature(&s, "link", from, to, link)
	q.addFeature(&s, "pair", from, last.category, to, clause.category)
	if a, b := last.getTable(), clause.getTable(); a != nil && b != nil {
		relation := q.classifyRelation(a, b)
		q.addFeature(&s, "relation", relation)
		q.addFeature(&s, "relation", from, to, relation)
		if last.predicate != nil && clause.predicate != nil && last.predicate.value != nil &&
			clause.predicate.value != nil &&
			last.predicate.value.field == clause.predicate.value.field {
			q.addFeature(&s, "sameField", link)
			q.addFeature(&s, "sameField")
		}
	}
	return s
}

// unwind returns a hypothesis's clauses in the order of their words, its score, and the indexes of skipped words.
func (h *hypothesis) unwind() (clauses []*item, total score, skipped []int) {
	var steps []*hypothesis
	for ; h.previous != nil; h = h.previous {
		steps = append(steps, h)
	}
	position := 0
	total.features = make([]ranker.Feature, 0, 32*len(steps)+64)
	for _, step := range slices.Backward(steps) {
		total.include(*step.link)
		if step.clause == nil {
			skipped, position = append(skipped, position), position+1
			continue
		}
		total.include(step.clause.score)
		skipped = append(skipped, step.clause.skipped...)
		clauses, position = append(clauses, step.clause), step.clause.end
	}
	slices.Sort(skipped)
	return clauses, total, skipped
}

// formatClauses returns a derivation for people to read.
func (q *question) formatClauses(clauses []*item) string {
	return strings.Join(lists.Map(clauses, func(clause *item) string {
		return string(clause.role) + "[" + q.getText(clause.start, clause.end) + " = " + clause.rule + ": " +
			strings.Join(strings.Fields(clause.getKey()), " ") + "]"
	}), " ")
}
