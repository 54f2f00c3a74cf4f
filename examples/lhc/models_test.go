//go:build !offline

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/examples/internal/app"
	"github.com/lakecopilot/lakecopilot/mcpadapter"
)

const hardQuestion = "What did the priciest hire set its rider back?"

// serveProviders speaks all four APIs. Each model queries the highest fare, then states it.
func serveProviders(t *testing.T) {
	const arguments = `{"sql": "SELECT MAX(fare) AS fare FROM trips"}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		content := `{"type": "tool_use", "id": "a", "name": "run_sql", "input": ` + arguments + `}`
		message := fmt.Sprintf(`{"tool_calls": [{"id": "a", "type": "function", "function": {"name": "run_sql", "arguments": %q}}]}`, arguments)
		item := fmt.Sprintf(`{"type": "function_call", "call_id": "a", "name": "run_sql", "arguments": %q}`, arguments)
		ollamaMessage := `{"tool_calls": [{"function": {"name": "run_sql", "arguments": ` + arguments + `}}]}`
		if strings.Contains(string(body), "|12.00|") {
			content, message = `{"type": "text", "text": "It was €12."}`, `{"content": "It was €12."}`
			item, ollamaMessage = `{"type": "message", "content": [{"type": "output_text", "text": "It was €12."}]}`,
				message
		}
		w.Header().Set("Content-Type", "application/json")
		const usage = `"usage": {"input_tokens": 500, "output_tokens": 5}`
		switch r.URL.Path {
		case "/v1/messages":
			fmt.Fprintf(w, `{"content": [%s], "stop_reason": "end_turn", %s}`, content, usage)
		case "/responses", "/openai/v1/responses":
			fmt.Fprintf(w, `{"output": [%s], "status": "completed", %s}`, item, usage)
		case "/api/chat":
			fmt.Fprintf(w, `{"message": %s, "done": true, "prompt_eval_count": 500, "eval_count": 5}`, ollamaMessage)
		default:
			fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": %s}], "usage": {"prompt_tokens": 500, "completion_tokens": 5}}`, message)
		}
	}))
	t.Cleanup(server.Close)
	for _, name := range []string{"OPENAI", "ANTHROPIC", "OPENROUTER", "AZURE_OPENAI"} {
		t.Setenv(name+"_API_KEY", "sk-test-key")
	}
	for _, name := range []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "OPENROUTER_BASE_URL", "AZURE_OPENAI_ENDPOINT", "OLLAMA_HOST"} {
		t.Setenv(name, server.URL)
	}
}

func TestModelsAnswer(t *testing.T) {
	serveProviders(t)
	for _, provider := range []string{"openai", "anthropic", "openrouter", "azure", "ollama"} {
		code, out, errs := onBikes("", "ask", "-v", "--audit", filepath.Join(t.TempDir(), "audit"), "--model", provider+":m", "--price", "m=2/100", hardQuestion)
		require.Zero(t, code, errs)
		for _, want := range []string{"It was €12.", "Sources: trips.", "SELECT MAX(fare)", "Model: 1000 tokens in, 10 out, $0.0030."} {
			assert.Contains(t, out, want, provider)
		}
		assert.NotContains(t, out+errs, "sk-test")
	}
}

func TestModelsAreCompared(t *testing.T) {
	serveProviders(t)
	file := filepath.Join(t.TempDir(), "questions.yml")
	require.NoError(t, os.WriteFile(file, []byte(questionsForModels), 0o600))
	code, out, errs := onBikes("", "eval", file, "--models", "openai:a,anthropic:b", "--price", "b=2/100")
	assert.Zero(t, code, errs)
	assert.Contains(t, out, "offline")
	assert.Regexp(t, `openai:a.*100.*0\.0000`, out)
	assert.Regexp(t, `anthropic:b.*100.*0\.0030`, out)
}

func TestModelsUseAnotherServer(t *testing.T) {
	serveProviders(t)
	lake, err := (&app.Flags{Roots: []string{"../bikes"}, MaxRows: 10, MaxBytes: 10_000, Timeout: 1e10}).Open(t.Context())
	require.NoError(t, err)
	defer lake.Close()
	server := mcpadapter.NewServer(lake.Tools(), nil)
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer remote.Close()

	var out strings.Builder
	root := rootCommand()
	root.SetArgs([]string{"ask", "--mcp", remote.URL, hardQuestion})
	root.SetOut(&out)
	require.NoError(t, root.Execute())
	assert.Contains(t, out.String(), "12.00\n\nSources: trips.")
}

const questionsForModels = `
test:
  analysis:
    - q: ` + hardQuestion + `
      sql: SELECT MAX(fare) FROM trips
`
