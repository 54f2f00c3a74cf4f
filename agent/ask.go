package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/lakecopilot/lakecopilot/agent/internal/docanswer"
	"github.com/lakecopilot/lakecopilot/agent/internal/format"
	"github.com/lakecopilot/lakecopilot/agent/internal/lists"
	"github.com/lakecopilot/lakecopilot/planner"
	"github.com/lakecopilot/lakecopilot/retrieve"
)

// Status says how a question fared.
type Status string

// The statuses. None is an error.
const (
	Answered     Status = "answered"
	Ambiguous    Status = "ambiguous"    // there are several readings
	Unanswerable Status = "unanswerable" // the catalog, the data and the docs do not answer it
	Refused      Status = "refused"      // it asks for a write, or for what the caller may not see
)

// An Answer is the reply to a question. Its citations are built from what ran.
type Answer struct {
	Status Status `json:"status"`
	// Text is the answer in words, with how the question was read, or the reason that there is none.
	Text string `json:"text"`
	// Result holds the rows behind Text, unformatted. It is nil unless a query gave the answer.
	Result *Result `json:"result"`
	// Docs are the definitions and passages that the answer rests on.
	Docs []retrieve.Document `json:"docs"`
	// Choices are the readings of an ambiguous question, or the nearest things that are known.
	Choices []string `json:"choices,omitempty"`
	// Readings are the requests that Choices stand for, to run with [Agent.AnswerRequest]. It is empty if the
	// choices are only names.
	Readings []planner.Request `json:"readings,omitempty"`
	// Change is set if Result explains a change; see [Agent.ExplainChange].
	Change *Change `json:"change,omitempty"`
	// Request is what the question was read as. [Agent.FollowUp] builds on it.
	Request *planner.Request `json:"request,omitempty"`
	Trace   []Step           `json:"trace,omitzero"`
}

// A Step is one stage of the work on an answer.
type Step struct {
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
	Timing Timing `json:"timing"`
	Usage  *Usage `json:"usage,omitempty"` // set if the step asked a model
}

// Usage is what a model's work took.
type Usage struct {
	InputTokens  int      `json:"input_tokens"`
	OutputTokens int      `json:"output_tokens"`
	Cost         *float64 `json:"cost_usd,omitempty"` // nil if it is not known
}

// askArguments are those of the tool ask.
type askArguments struct {
	Question string         `json:"question,omitempty"`
	Previous *storedRequest `json:"previous,omitempty" jsonschema:"for a follow-up: the last answer's request, unchanged"`
	Choice   int            `json:"choice,omitempty" jsonschema:"with the same ambiguous question: the number of the reading to run"`
	Request  *storedRequest `json:"request,omitempty" jsonschema:"in place of question: an answer's request or one of its readings"`
}

// A storedRequest is a request that a client passes back, so that its schema need not list its fields.
type storedRequest planner.Request

func (a *Agent) callAsk(ctx context.Context, arguments askArguments) (*Answer, error) {
	return serve(ctx, a, "ask", arguments, func(ctx context.Context, s *scope) (*Answer, error) {
		q := newInquiry(s, arguments.Question)
		if arguments.Request == nil {
			if err := checkPhrase("question", q.question); err != nil {
				return nil, err
			}
			return q.finish(ctx, q.answerQuestion(ctx, (*planner.Request)(arguments.Previous), arguments.Choice))
		}
		if arguments.Question != "" || arguments.Previous != nil || arguments.Choice != 0 {
			return nil, errors.New("the argument request takes no question, previous or choice; to " +
				"follow it up, pass it as previous")
		}
		return q.finish(ctx, q.answerRequest(ctx, planner.Request(*arguments.Request)))
	})
}

// Ask is the tool ask. It answers if the planner's confidence in one reading reaches its threshold. A declined
// question is an Answer with another Status than Answered; an error reports a failure, such as an unreadable table.
func (a *Agent) Ask(ctx context.Context, text string) (*Answer, error) {
	return a.FollowUp(ctx, nil, text)
}

// FollowUp is [Agent.Ask] for a question that may build on an earlier answer's Request, such as "and
// in 2025?". earlier may be nil.
func (a *Agent) FollowUp(ctx context.Context, earlier *planner.Request, text string) (*Answer, error) {
	return a.callAsk(ctx, askArguments{Question: text, Previous: (*storedRequest)(earlier)})
}

// AnswerRequest is [Agent.Ask] for an earlier answer's Request, or one of its Readings. The request runs as the
// caller, whoever first made it.
func (a *Agent) AnswerRequest(ctx context.Context, request planner.Request) (*Answer, error) {
	return a.callAsk(ctx, askArguments{Request: (*storedRequest)(&request)})
}

// ExportRequest is [Agent.AnswerRequest] for a person rather than a model: where Options sets no MaxRows or
// MaxBytes, the result may have [ExportMaxRows] and [ExportMaxBytes].
func (a *Agent) ExportRequest(ctx context.Context, request planner.Request) (*Answer, error) {
	return serve(ctx, a, "export", request, func(ctx context.Context, s *scope) (*Answer, error) {
		q := newInquiry(s, "")
		q.limits = a.exportLimits
		return q.finish(ctx, q.answerRequest(ctx, request))
	})
}

// An inquiry is the work on one question.
type inquiry struct {
	*scope
	question string
	answer   Answer
	limits   resultLimits
	lastStep time.Time
}

func newInquiry(s *scope, question string) *inquiry {
	return &inquiry{
		scope: s, question: question, answer: Answer{Docs: []retrieve.Document{}}, limits: s.getLimits(),
		lastStep: time.Now(),
	}
}

// finish returns the answer, given the error of the attempt to answer from metrics.
func (q *inquiry) finish(ctx context.Context, err error) (*Answer, error) {
	if declined, ok := errors.AsType[*planner.Declined](err); ok {
		q.step("interpret", string(declined.Reason))
		err = q.withoutMetrics(ctx, declined)
	}
	if err != nil {
		return nil, err
	}
	return &q.answer, nil
}

// step records the work since the last step.
func (q *inquiry) step(name, detail string) {
	q.answer.Trace = append(q.answer.Trace, Step{Name: name, Detail: detail, Timing: since(q.lastStep)})
	q.lastStep = time.Now()
}

func (s *scope) interpret(ctx context.Context, earlier *planner.Request, text string) (planner.Request, error) {
	if earlier == nil {
		return s.planner.Interpret(ctx, text)
	}
	return s.planner.FollowUp(ctx, *earlier, text)
}

// answerQuestion interprets the question and answers it. If choice is not 0, it is the number of a reading.
func (q *inquiry) answerQuestion(ctx context.Context, earlier *planner.Request, choice int) error {
	request, err := q.parseQuestion(ctx, earlier)
	if declined, ok := errors.AsType[*planner.Declined](err); ok && choice != 0 && len(declined.Readings) > 0 {
		if choice < 0 || choice > len(declined.Readings) {
			return fmt.Errorf("the argument choice is %d, and the question has %d readings", choice,
				len(declined.Readings))
		}
		request, err = declined.Readings[choice-1], nil
	}
	if err != nil {
		return err
	}
	return q.answerRequest(ctx, request)
}

func (q *inquiry) answerRequest(ctx context.Context, request planner.Request) error {
	run := q.queryRequest
	if request.Explain != "" {
		run = q.explainRequest
	}
	plan, err := run(ctx, request)
	if err != nil {
		return err
	}
	q.answer.Status, q.answer.Request = Answered, &request
	for _, name := range plan.Metrics {
		if metric := q.options.Catalog.Metric(name); metric != nil {
			q.answer.Docs = append(q.answer.Docs, metricDocument(metricOf(metric)))
		}
	}
	q.answer.Docs = append(q.answer.Docs, q.termDocuments(plan.Terms)...)
	return nil
}

// queryRequest sets the answer's text and result, and returns the plan that ran.
func (q *inquiry) queryRequest(ctx context.Context, request planner.Request) (*planner.Plan, error) {
	plan, err := q.compile(ctx, request)
	if err != nil {
		return nil, err
	}
	q.step("interpret", plan.Reading)

	result, err := q.runPlan(ctx, plan, q.limits)
	if isWithheld(err) { // only a verified question's SQL can name what the caller may not see
		return nil, &planner.Declined{Reason: planner.Refused, Message: "The answer needs data that you may not read."}
	}
	if err != nil {
		return nil, err
	}
	q.step("query", fmt.Sprintf("%d rows", len(result.Rows)))

	q.answer.Result, q.answer.Text = &result.Result,
		format.JoinLines(summarizeResult(q.numbers, &result.Result), result.Explanation())
	if plan.Verified {
		q.answer.Text += "\nThis is a verified question of the catalog."
	}
	return plan, nil
}

// explainRequest is queryRequest for a request with Explain.
func (q *inquiry) explainRequest(ctx context.Context, request planner.Request) (*planner.Plan, error) {
	e, result, err := q.explainChange(ctx, request)
	if err != nil {
		return nil, err
	}
	q.step("explain", fmt.Sprintf("%d dimensions, %d queries", len(e.Searched), len(e.results)))
	q.answer.Result, q.answer.Change, q.answer.Text = &result.Result, e.buildChange(),
		format.JoinLines(e.summarize(), result.Explanation())
	return e.TotalsPlan, nil
}

// formatReadings returns the message of declined, with its choices numbered on lines of their own.
func formatReadings(declined *planner.Declined) string {
	text, _ := strings.CutSuffix(declined.Message, " "+strings.Join(declined.Choices, "; ")+".")
	for i, choice := range declined.Choices {
		text += fmt.Sprintf("\n%d. %s", i+1, format.EscapeLine(choice))
	}
	return text
}

// withoutMetrics answers a question that the planner handed on, or passes on why it declined.
func (q *inquiry) withoutMetrics(ctx context.Context, declined *planner.Declined) error {
	q.answer.Status, q.answer.Text, q.answer.Choices = Unanswerable, declined.Message, declined.Choices
	if len(declined.Readings) > 0 {
		q.answer.Text, q.answer.Readings = formatReadings(declined), declined.Readings
	}
	switch declined.Reason {
	case planner.Ambiguous:
		q.answer.Status = Ambiguous
	case planner.Refused:
		q.answer.Status = Refused
	case planner.AboutSchema:
		return q.fromSchema(ctx)
	case planner.AboutDefinitions:
		return q.fromDefinitions(ctx)
	case planner.AboutDataQuality, planner.AboutPipeline:
		return q.fromMonitoring(ctx, declined)
	default:
		if q.options.NoCatalog {
			q.answer.Text = "No catalog defines any metric here. Query the tables with SQL, or draft a " +
				"catalog with lhc init."
		}
		if q.question != "" && len(declined.Readings) == 0 {
			return q.fromOwnDocs(ctx)
		}
	}
	return nil
}

// Sources names the tables read and the documents used, in one line. It is empty if there are none.
func (a *Answer) Sources() string {
	var sources []string
	if a.Result != nil {
		sources = a.Result.tableNames()
	}
	return format.LabelList("Sources", append(sources, lists.Map(a.Docs, docanswer.CiteDocument)...))
}

func (a *Answer) String() string {
	if a.Result == nil {
		return format.JoinParagraphs(a.Text, a.Sources())
	}
	return format.JoinParagraphs(a.Text, a.Result.table(), a.Sources())
}

func (a *Answer) auditAttributes() []slog.Attr {
	status := slog.String("status", string(a.Status))
	if a.Result == nil {
		return []slog.Attr{status}
	}
	return append(a.Result.auditAttributes(), status, slog.String("sql", a.Result.SQL))
}
