package english

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
	"github.com/lakecopilot/lakecopilot/planner/internal/calendar"
	"github.com/lakecopilot/lakecopilot/planner/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner/internal/words"
	"github.com/lakecopilot/lakecopilot/planner/request"
)

//go:embed data/intents.txt
var intentsText string

// An intent is something other than rows that a question may ask for.
type intent struct {
	phase, name string
	getPattern  func() *regexp.Regexp
}

var declinesByIntent = map[string]request.Declined{
	"definitions": {Reason: request.AboutDefinitions, Message: "That asks how something is defined, not for a number."},
	"write":       {Reason: request.Refused, Message: "Only reading is possible here; nothing can be changed."},
	"causes": {Reason: request.Unanswerable,
		Message: "The data shows what happened, not why. Ask why a metric changed in a period to see where the " +
			"change came from."},
	"forecast": {Reason: request.Unanswerable,
		Message: "The data holds only what has happened; there are no forecasts or advice."},
	"quality":  {Reason: request.AboutDataQuality, Message: "That asks about the quality of the data."},
	"pipeline": {Reason: request.AboutPipeline, Message: "That asks about the pipeline that loads the data."},
	"schema":   {Reason: request.AboutSchema, Message: "That asks what the data holds, not for a number."},
}

var getIntents = sync.OnceValue(func() (intents []intent) {
	macros := strings.NewReplacer("METRIC", `(?:the |our )?(?:total )?M`,
		"COURTESY",
		`^(?:(?:please|kindly|now|then|just|can|could|would|you|i|we|want|need|to|go|ahead|and|help|me|let|us) )*`)
	for line := range strings.Lines(intentsText) {
		if fields := strings.SplitN(strings.TrimSpace(line), " ", 3); len(fields) == 3 && fields[0] != "#" {
			intents = append(intents, intent{fields[0], fields[1], sync.OnceValue(func() *regexp.Regexp {
				return regexp.MustCompile(`\b(?:` + macros.Replace(fields[2]) + `)\b`)
			})})
		}
	}
	return intents
})

// findIntent returns the decline for a question that asks for something other than rows, or nil.
func (q *question) findIntent(isBeforeParsing bool) *request.Declined {
	outline := q.buildOutline()
	for _, intent := range getIntents() {
		if (intent.phase == "before") != isBeforeParsing ||
			intent.phase == "weak" && (strings.Contains(outline, "M") || strings.HasSuffix(outline, " by N")) ||
			intent.name == "write" && q.earlier != nil &&
				q.hasWord(0, 3, "drop", "change", "make", "add", "remove", "clear", "get") && !q.hasWord(1, 2, "all") {
			continue
		}
		if intent.getPattern().MatchString(outline) ||
			intent.name == "definitions" && isBeforeParsing &&
				(q.hasWord(0, 1, "is", "are", "do", "does", "when") || q.hasWord(2, 3, "does")) &&
				intent.getPattern().MatchString(words.Phrase(q.words)) {
			declined := new(declinesByIntent[intent.name])
			if intent.name == "quality" || intent.name == "pipeline" {
				declined.Periods, declined.Phrase = q.extractPeriods()
			}
			return declined
		}
	}
	if isBeforeParsing && q.isAboutGlossaryTerm() {
		return new(declinesByIntent["definitions"])
	}
	return nil
}

// buildOutline returns the question with a letter for each longest phrase that the catalog or the data defines.
func (q *question) buildOutline() string {
	var parts []string
	for index := 0; index < len(q.words); {
		part, end := q.words[index].Text, index+1
		for _, tag := range q.chart[index] {
			letter := map[string]string{
				"Metric": "M", "Entity": "N", "Field": "N", "Predicate": "T", "Literal": "V",
			}[tag.category]
			isLeaf := tag.rule == "value" || tag.rule == "name" && tag.isExact
			isTimeWord := tag.end == index+1 &&
				q.hasWord(index, index+1, "date", "dates", "day", "days", "week", "month", "months", "quarter", "year")
			if isLeaf && !isTimeWord && !q.hasWord(tag.end-1, tag.end, "mean") && !q.hasWord(index, index+1, "mean") &&
				(tag.end > end || tag.end == end &&
					(letter == "M" || letter == "T" && part != "M" || part == q.words[index].Text)) {
				part, end = letter, tag.end
			}
		}
		if part == "M" && (q.hasWord(index, index+1, "total", "number") ||
			q.words[end-1].IsPlural() && q.hasWord(index-1, index, "what")) {
			part = "total M"
		}
		isPadding := q.hasWord(index, end, "exactly", "actually", "please", "specifically", "here", "so", "really",
			"basically") ||
			parts == nil && q.hasWord(index, end, "hi", "hey", "hello", "ok", "okay", "you", "tell", "remind", "me",
				"quick", "question", "sorry", "and") ||
			parts == nil && q.hasWord(index, end, "can", "could") && q.hasWord(end, end+1, "you")
		if index = end; !isPadding {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " ")
}

// isAboutGlossaryTerm reports whether the question is "what is" and a term that has a definition but no filter.
func (q *question) isAboutGlossaryTerm() bool {
	subject := lists.Filter(q.words, func(word words.Word) bool {
		return !slices.Contains([]string{"what", "is", "are", "a", "an", "the"}, word.Text)
	})
	return q.words[0].Text == "what" && slices.ContainsFunc(q.Catalog.Glossary, func(term catalog.Term) bool {
		return term.Filter == "" &&
			slices.ContainsFunc(append([]string{term.Term}, term.Synonyms...), func(name string) bool {
				return words.StemKey(words.SplitName(name)) == words.StemKey(subject)
			})
	})
}

// extractPeriods returns the periods that the question names, and its text without them.
func (q *question) extractPeriods() (periods []request.Period, rest string) {
	offset := 0
	for index := 0; index < len(q.words); index++ {
		phrase, length := q.Calendar.Read(q.words[index:], q.today)
		isIdentifier := length == 1 && q.words[index].IsDigits() &&
			q.hasWord(index-1, index, "run", "load", "batch", "number")
		if length == 0 || isIdentifier || phrase.Yearless && q.words[index].Text == "may" && !q.isCapitalized(index) {
			continue
		}
		if phrase.Yearless {
			phrase = phrase.In(calendar.Date(q.today.Year(), time.January, 1))
		}
		periods, rest = append(periods, toPeriod(phrase.Span)), rest+q.text[offset:q.words[index].Start]
		index += length - 1
		offset = int(q.words[index].End)
	}
	return periods, rest + q.text[offset:]
}
