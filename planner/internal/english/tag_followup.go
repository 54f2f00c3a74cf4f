package english

import (
	"slices"
	"strconv"

	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

// tagFollowUpIdioms tags the phrases that have one meaning after an earlier question. Each replaces the tags of its
// words, so that "later" in "a year later" cannot stand for a term named "late".
func (q *question) tagFollowUpIdioms() {
	earlier := parsePeriod(q.earlier.From, q.earlier.To)
	for start := 0; start < len(q.words); start++ {
		span, end := q.readShiftedPeriod(earlier, start)
		hasOwnPeriod := slices.ContainsFunc(slices.Concat(q.chart[:start]...), func(tag *item) bool {
			return tag.category == "Period" && tag.end <= start
		})
		switch {
		case end > start && earlier.IsClosed() && !hasOwnPeriod:
			q.removeTags(start, end)
			q.addPeriodTag(calendar.Phrase{Span: span}, start, end)
			start = end - 1
		case words.Phrase(q.words[start:]) == "as a rate":
			q.removeTags(start, len(q.words))
			q.addTag("share", start, len(q.words), meaning{argument: "rate"}, "keyword")
		case words.Phrase(q.words[start:min(start+2, len(q.words))]) == "never mind" && q.isBoundary(start+2):
			q.removeTags(start, start+2)
			q.addTag("filler", start, start+2, meaning{}, "keyword")
		case q.hasWord(start, start+1, "no") && start == 0 && q.isBoundary(1):
			q.removeTags(0, 1)
			q.addTag("filler", 0, 1, meaning{}, "keyword")
		}
	}
}

// removeTags deletes the tags that overlap a range of words.
func (q *question) removeTags(start, end int) {
	for index := range end {
		q.chart[index] = slices.DeleteFunc(q.chart[index], func(tag *item) bool { return tag.end > start })
	}
}

// readShiftedPeriod reads a period that is relative to earlier: "two months later", "the following year", "the same
// month a year earlier" or "the same month in 2024". It returns the period and the index after it, which is start if
// there is none.
func (q *question) readShiftedPeriod(earlier calendar.Span, start int) (span calendar.Span, end int) {
	index := start
	if q.hasWord(index, index+1, "same") && q.hasWord(index+1, index+2, "day", "week", "month", "quarter", "period") {
		index += selectIf(q.hasWord(index+2, index+3, "in", "of", "for", "the"), 3, 2)
		if index < len(q.words) && isYearNumber(q.words[index].Text) {
			year, _ := strconv.Atoi(q.words[index].Text)
			return earlier.Back(calendar.Year.Length().Times(earlier.From.Year() - year)), index + 1
		}
	}
	isForward, count := q.hasWord(index, index+1, "next", "following"), 1
	if digits, length := words.Number(q.words[min(index, len(q.words)):]); length > 0 {
		count, _ = strconv.Atoi(digits)
		index += length
	} else if isForward || q.hasWord(index, index+1, "a") {
		index++
	}
	grain, length := calendar.ReadGrain(q.words[min(index, len(q.words)):])
	index += length
	if length == 0 || count < 1 || count > maxLimit {
		return span, start
	}
	if isForward {
		return earlier.Back(grain.Length().Times(-1)), index
	}
	end = index + selectIf(q.hasWord(index+1, index+2, "that", "it"), 2, 1)
	isFinal := end >= len(q.words) || q.isBoundary(end) || q.hasWord(end, end+1, "by", "for", "in", "instead", "please")
	switch {
	case q.hasWord(index, index+1, "later") || isFinal && q.hasWord(index, index+1, "after"):
		return earlier.Back(grain.Length().Times(-count)), end
	case q.hasWord(index, index+1, "earlier") ||
		isFinal && q.hasWord(index, index+1, "before") && (index > start+length || end > index+1):
		return earlier.Back(grain.Length().Times(count)), end
	}
	return span, start
}
