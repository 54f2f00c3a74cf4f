//go:build !offline

package providers

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// chosen describes what a build with the tags picks from the variables, a .env file and the arguments.
func chosen(t *testing.T, tags, variables, file, args string, options Options) string {
	if tags == "offline" {
		linked := connect
		t.Cleanup(func() { connect = linked })
		connect = nil
	}
	t.Setenv(modelVariable, "")
	t.Setenv(contextLengthVariable, "")
	for _, p := range providers {
		t.Setenv(p.keyVariable, "")
		t.Setenv(p.addressVariable, "")
	}
	for pair := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	t.Chdir(t.TempDir())
	if file == "" {
		require.NoError(t, os.Mkdir(".env", 0o700)) // as a Python environment may be
	} else {
		require.NoError(t, os.WriteFile(".env", []byte(file), 0o600))
	}

	var notes strings.Builder
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.StringVar(&options.Model, "model", "", "")
	set.StringVar(&options.BaseURL, "base-url", "", "")
	set.StringVar(&options.EnvFile, "env-file", "", "")
	set.BoolVar(&options.Required, "required", false, "")
	require.NoError(t, set.Parse(strings.Fields(args)))
	options.Notes = &notes
	c, err := options.choose(t.Context())
	switch {
	case err != nil:
		return "error: " + err.Error()
	case c == nil:
		return strings.TrimSpace("offline " + notes.String())
	}
	return strings.TrimSpace(strings.Join([]string{c.provider.name, c.model, c.address, c.key}, " "))
}

func TestChoosing(t *testing.T) {
	for _, test := range []struct{ tags, variables, file, args, want string }{
		{"", "", "", "", "offline"},
		{"", "OLLAMA_HOST=box OPENAI_BASE_URL=http://box", "", "", "offline"},
		{"", "OPENAI_API_KEY=k", "", "", "openai gpt-6.2-sol https://api.openai.com/v1 k"},
		{"", "OPENAI_API_KEY=k ANTHROPIC_API_KEY=a", "", "--model m", "anthropic m https://api.anthropic.com a"},
		{"", "OPENROUTER_API_KEY=r", "", "--model v/m:free", "openrouter v/m:free https://openrouter.ai/api/v1 r"},
		{"", "AZURE_OPENAI_API_KEY=z AZURE_OPENAI_ENDPOINT=https://r.example/", "", "--model azure:d", "azure d https://r.example/openai/v1 z"},
		{"", "OPENAI_API_KEY=k", "", "--model ollama:q:8b", "ollama q:8b http://127.0.0.1:11434"},
		{"", "OLLAMA_HOST=box LAKECOPILOT_MODEL=ollama:q", "", "", "ollama q http://box:11434"},
		{"", "ANTHROPIC_API_KEY=a", "", "--model m --base-url http://box/v1", "openai m http://box/v1"},
		{"", "", "\ufeff# keys\r\nexport OPENAI_API_KEY=\"f\" # mine\r\nOPENAI_BASE_URL=http://box\r\n", "",
			"openai gpt-6.2-sol http://box f"},
		{"", "OPENAI_API_KEY=k", "OPENAI_API_KEY=f", "", "openai gpt-6.2-sol https://api.openai.com/v1 k"},

		{"offline", "OPENAI_API_KEY=k", "", "", "offline Answering without a model, although OPENAI_API_KEY is set: this build cannot reach openai; build it without -tags offline."},
		{"offline", "", "", "--model ollama:q", "error: this build cannot reach ollama; build it without -tags offline"},
		{"", "", "", "--model anthropic", "error: anthropic needs ANTHROPIC_API_KEY"},
		{"", "AZURE_OPENAI_API_KEY=z", "", "--model azure:d", "error: azure needs AZURE_OPENAI_ENDPOINT"},
		{"", "OLLAMA_CONTEXT_LENGTH=8k", "", "--model ollama:q",
			`error: OLLAMA_CONTEXT_LENGTH is "8k"; expected a positive number of tokens`},
		{"", "", "", "--model ollama", "error: name the model, as in ollama:NAME"},
		{"", "", "", "--required",
			"error: no model is set up; set a key such as OPENAI_API_KEY or ANTHROPIC_API_KEY, or name ollama:NAME"},
		{"", "OPENAI_API_KEY=k", "OPENAI_BASE_URL=http://box", "--model m", "error: OPENAI_BASE_URL is in .env but OPENAI_API_KEY is not, and a key is sent only to an address set beside it"},
		{"", "", `OPENAI_API_KEY="sk-unclosed`, "--env-file .env", "error: .env has a line that is not NAME=VALUE, or a quote that is not closed"},
		{"", "", `OPENAI_API_KEY="sk-unclosed`, "", "offline Going on without .env: .env has a line that is not NAME=VALUE, or a quote that is not closed."},
	} {
		t.Run(test.want, func(t *testing.T) {
			assert.Equal(t, test.want, chosen(t, test.tags, test.variables, test.file, test.args, Options{}))
		})
	}
}
