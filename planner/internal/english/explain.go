package english

import (
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/model"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

// explainFailure says why a question has no reading. It parses again with mandatory words allowed to be skipped,
// and names those that the best such reading leaves out.
func (q *question) explainFailure() error {
	if declined := q.findIntent(false); declined != nil {
		return declined
	}
	candidates, err := q.findCandidates(true)
	if err != nil {
		return err
	}
	var unexplained []int
	if len(candidates) > 0 {
		if declined := candidates[0].declined; declined != nil && declined.Reason == request.Refused {
			return declined
		}
		unexplained = lists.Filter(candidates[0].skipped, func(index int) bool { return q.isMandatory[index] })
	}
	for index := range q.words {
		if len(candidates) == 0 &&
			(strings.HasPrefix(q.wordClasses[index], "UNKNOWN") || q.isMandatory[index] && !q.isTagged(index)) {
			unexplained = append(unexplained, index)
		}
	}
	metrics := lists.Map(q.Metrics, (*model.Metric).Label)
	if len(unexplained) == 0 {
		return newUnanswerable("The question does not say what to count, total or list.").WithChoices("The metrics are",
			metrics)
	}
	start, end := unexplained[0], unexplained[0]+1
	for slices.Contains(unexplained, end) && !q.isBoundary(end) {
		end++
	}
	if q.isTagged(start) && !q.vocabulary.isIn("restrictive", q.words[start].Text) && q.nameStrengths[start] == 0 &&
		!q.words[start].Quoted {
		return newUnanswerable("It is not clear what %q applies to in this question.", q.getText(start, end))
	}
	declined := newUnanswerable("Nothing in the catalog or the data is called %q.", q.getText(start, end))
	nearest, err := q.findNearestNames(start, end)
	if err != nil {
		return err
	}
	if len(nearest) > 0 {
		return declined.WithChoices("The nearest are", nearest)
	}
	return declined.WithChoices("The metrics are", metrics)
}

// findNearestNames returns the values and names that a range of words could be a misspelling or a part of.
func (q *question) findNearestNames(start, end int) (nearest []string, err error) {
	key := words.Key(q.words[start:end])
	isNear := func(name string) bool {
		other := words.Key(words.Split(name))
		return words.Within(key, other, selectIf(len(key) >= 8, 2, 1)) ||
			q.isCapitalized(start) && (strings.Contains(other, key) || words.Within(key, other, 2))
	}
	tables := q.listTablesByDistance()
	for _, table := range tables[:min(len(tables), nearTableCount)] {
		for _, column := range lists.Filter(table.Columns, (*model.Column).IsText) {
			values, err := q.FindNearestValues(q.ctx, model.Field{Column: column}, q.getText(start, end),
				maxReadingCount)
			if err != nil {
				return nil, err
			}
			nearest = lists.AppendUnique(nearest, lists.Filter(values, isNear)...)
		}
	}
	for _, entry := range q.names {
		isPersonal := entry.target != nil && q.personal[entry.target.getColumn()]
		if name := strings.Join(entry.tokens, " "); !isPersonal && isNear(name) {
			nearest = lists.AppendUnique(nearest, name)
		}
	}
	return nearest, nil
}
