package chat

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/gateway"
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/llmtest"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

const (
	oddLake  = "testdata/lake"
	elyToken = "the-manager-of-ely"
)

var ely = gateway.Token{Name: "ely", Secret: elyToken, Role: "manager", Attributes: map[string]string{"town": "Ely"}}

// serve starts the page over a lake, and returns its address. model may be nil.
func serve(t *testing.T, root string, model llm.Model, tokens ...gateway.Token) string {
	t.Helper()
	c, err := catalog.Load(root + "/catalog.yml")
	require.NoError(t, err)
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{root}})
	require.NoError(t, err)
	a, err := agent.New(lake, agent.Options{Catalog: c})
	require.NoError(t, err)
	assistant, err := llm.New(a, llm.Options{Model: model})
	require.NoError(t, err)
	gate, err := gateway.Listen("127.0.0.1:0", gateway.Options{Tokens: tokens})
	require.NoError(t, err)

	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() {
		stopped <- gate.Serve(ctx, NewHandler(a, Options{Assistant: assistant, Authenticate: gate.Authenticate}))
	}()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-stopped)
		lake.Close()
	})
	return gate.URL()
}

// fetch posts a body that is not empty, as JSON unless the header pairs say otherwise.
func fetch(t *testing.T, address, body string, header ...string) (*http.Response, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, strings.NewReader(body))
	require.NoError(t, err)
	if body != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/json")
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response, string(text)
}

func ask(t *testing.T, address, question string, earlier llm.Conversation, header ...string) (view answerView) {
	t.Helper()
	body, err := json.Marshal(askRequest{Question: question, Earlier: earlier})
	require.NoError(t, err)
	_, text := fetch(t, address+"/api/ask", string(body), header...)
	require.NoError(t, json.Unmarshal([]byte(text), &view), text)
	return view
}

func TestThePageIsServedUnderAStrictPolicy(t *testing.T) {
	address := serve(t, oddLake, nil, ely)
	for _, path := range []string{"/", "/main.js", "/page.css"} {
		response, _ := fetch(t, address+path, "")
		assert.Equal(t, http.StatusOK, response.StatusCode, path)
		assert.Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'")
	}
}

func TestDataNeedsATokenAndFollowsItsRole(t *testing.T) {
	address := serve(t, oddLake, nil, ely)
	bearer := []string{"Authorization", "Bearer " + elyToken}
	for path, body := range map[string]string{"start": "", "metrics": "", "terms": "", "tables": "", "table?name=sales": "", "health": "", "ask": `{"question": "revenue by item"}`} {
		response, _ := fetch(t, address+"/api/"+path, body)
		assert.Equal(t, http.StatusUnauthorized, response.StatusCode, path)
		response, text := fetch(t, address+"/api/"+path, body, bearer...)
		assert.Equal(t, http.StatusOK, response.StatusCode, path)
		assert.NotContains(t, text, "tea;", path)
	}
	assert.Contains(t, ask(t, address, "revenue", nil, bearer...).Text, "1,195")
}

func TestBadRequests(t *testing.T) {
	address := serve(t, oddLake, nil) + "/api/ask"
	for want, request := range map[string][]string{
		"reading the question": {`{"question"`},
		"question is required": {`{}`},
		"larger than":          {strings.Repeat(" ", maxBodySize+1)},
		"application/json":     {`{"question": "revenue"}`, "Content-Type", "text/plain"},
		"other sites":          {`{"question": "revenue"}`, "Origin", "https://elsewhere.example"},
	} {
		response, text := fetch(t, address, request[0], request[1:]...)
		assert.GreaterOrEqual(t, response.StatusCode, 400, want)
		assert.Contains(t, text, want)
	}
}

func TestEverySuggestionAndChoiceIsAnswered(t *testing.T) {
	address := serve(t, "../../examples/bikes", nil)
	var start startView
	_, text := fetch(t, address+"/api/start", "")
	require.NoError(t, json.Unmarshal([]byte(text), &start))
	require.Len(t, start.Suggestions, 4)
	for _, question := range start.Suggestions {
		assert.Equal(t, agent.Answered, ask(t, address, question, nil).Status, question)
	}

	address = serve(t, oddLake, nil)
	choices := ask(t, address, "Revenue by Town?", nil).Choices
	require.Len(t, choices, 2)
	for _, choice := range choices {
		body, err := json.Marshal(askRequest{Question: choice.Text, Request: choice.Request})
		require.NoError(t, err)
		_, text := fetch(t, address+"/api/ask", string(body))
		assert.Contains(t, text, "Read as: "+strings.TrimSuffix(choice.Text, "."))
	}
}

func TestAModelIsAnnouncedAndItsChoicesAreQuestions(t *testing.T) {
	address := serve(t, oddLake, llmtest.New(
		llmtest.Call("decline", `{"status": "ambiguous", "reason": "Whose?", "choices": ["Revenue by shop town"]}`)))
	_, text := fetch(t, address+"/api/start", "")
	assert.Contains(t, text, `"model":"a language model"`)
	assert.Equal(t, "Revenue by shop town", ask(t, address, "Revenue by town", nil).Choices[0].Text)
}

func TestAFollowUp(t *testing.T) {
	address := serve(t, oddLake, nil)
	first := ask(t, address, "revenue in January 2025", nil)
	assert.Contains(t, ask(t, address, "and in March 2025?", first.Conversation).Text, "Revenue: 30.")
}

func TestTheCSVHoldsPlainValuesAndNoFormula(t *testing.T) {
	text := ask(t, serve(t, oddLake, nil), "revenue by item", nil).Results[0].CSV
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	assert.ElementsMatch(t, [][]string{
		{"\ufeffitem", "revenue"}, {`<img src=x onerror="window.ran=1">`, "1200"}, {`'=HYPERLINK("x")`, "-5"}, {"tea;'=1+1", "30"}, {"", "7"},
	}, records)

	for cell, want := range map[string]string{
		"+1": "'+1", "-1": "'-1", "@a": "'@a", " =1": "' =1", "＝1": "'＝1", "\t1": "'\t1", "a\n=1": "a\n'=1", `a;"=1`: `a;'"=1`, "a-b=c": "a-b=c", "": "",
	} {
		assert.Equal(t, want, asText(cell))
	}
}

func TestCharts(t *testing.T) {
	address := serve(t, oddLake, nil)
	chartFor := func(question string) *chart { return ask(t, address, question, nil).Results[0].Chart }
	assert.Nil(t, chartFor("revenue"))
	assert.Equal(t, barChart, chartFor("top 3 months by revenue").Kind, "a ranking keeps its order")

	bars := chartFor("revenue by shop town")
	assert.Equal(t, []string{"Ely", "Rye"}, bars.Labels)
	assert.Equal(t, []*point{{Value: 1195, Text: "1,195"}, {Value: 37, Text: "37"}}, bars.Measures[0].Series[0].Points)

	lines := chartFor("monthly revenue by shop town")
	assert.Equal(t, []string{"Jan 2025", "Feb 2025", "Mar 2025", "May 2025"}, lines.Labels)
	assert.Equal(t, int64(61), lines.Days[3]-lines.Days[2])
	assert.Equal(t, series{"Rye", []*point{nil, nil, {Value: 30, Text: "30"}, {Value: 7, Text: "7"}}},
		lines.Measures[0].Series[1])
}

func TestARequestedChartKind(t *testing.T) {
	for question, expected := range map[string][2]string{
		"revenue by month as a bar chart":    {"revenue by month", "bar"},
		"Revenue by month, in a Line Graph?": {"Revenue by month", "line"},
		"show that as a table":               {"", "table"},
		"sales in bars":                      {"sales in bars", ""},
		"revenue by product line":            {"revenue by product line", ""},
	} {
		rest, kind := cutChartKind(question)
		assert.Equal(t, expected, [2]string{rest, string(kind)})
	}
}
