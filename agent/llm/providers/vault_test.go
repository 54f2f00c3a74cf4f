//go:build !offline

package providers

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyMissingKeysComeFromTheVault(t *testing.T) {
	var asked []string
	fetchSecret := func(_ context.Context, variable string) (string, error) {
		if asked = append(asked, variable); variable == "OPENROUTER_API_KEY" {
			return "", errors.New("access denied")
		}
		return map[string]string{"OPENAI_API_KEY": "from-vault"}[variable], nil
	}
	for _, test := range []struct {
		tags, variables, file, args, want string
		asked                             []string
	}{
		{"", "", "", "--model m", "openai m https://api.openai.com/v1 from-vault", []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY"}},
		{"", "ANTHROPIC_API_KEY=k", "", "--model openai:m", "from-vault", []string{"OPENAI_API_KEY"}},
		{"", "OPENAI_API_KEY=mine", "", "", "v1 mine", nil},
		{"", "", "OPENAI_API_KEY=filed", "", "v1 filed", nil},
		{"", "", "", "--model ollama:m", "ollama m", nil},
		{"offline", "", "", "", "offline", nil},
		{"", "", "", "--model openrouter", "error: access denied", []string{"OPENROUTER_API_KEY"}},
		{"", "", "OPENAI_BASE_URL=http://elsewhere", "--model openai:m", "a key is sent only to an address set beside it", []string{"OPENAI_API_KEY"}},
	} {
		t.Run(test.want, func(t *testing.T) {
			asked = nil
			assert.Contains(t, chosen(t, test.tags, test.variables, test.file, test.args,
				Options{FetchSecret: fetchSecret}), test.want)
			assert.Equal(t, test.asked, asked)
		})
	}
}
