// Package providers chooses a language model by name, the environment and a .env file, as the example programs do.
//
// The build tag offline leaves out every provider, and then no model can be opened.
package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/lakecopilot/lakecopilot/agent/llm"
)

// Options say which model to open. The zero value takes the first provider whose key is set, if any.
type Options struct {
	// Model is PROVIDER:NAME, a provider alone, or a name at the first provider that has a key. It defaults to
	// the variable LAKECOPILOT_MODEL.
	Model string
	// BaseURL replaces the address of the provider's API.
	BaseURL string
	// EnvFile holds keys and settings that the environment lacks. It defaults to .env, if there is one.
	EnvFile string
	// Required makes it an error if no model is set up.
	Required bool
	// FetchSecret, if set, is asked for a missing key by its variable's name. It returns "" if it has none.
	FetchSecret func(ctx context.Context, variable string) (string, error)
	// Notes, if set, is told of a key or a .env file that is present but cannot be used.
	Notes io.Writer
}

// Open returns the chosen model and its name, as PROVIDER:NAME. If the options ask for no model and none is set up,
// it returns nil, with which an llm.Assistant uses only the planner.
func Open(ctx context.Context, options Options) (model llm.Model, name string, err error) {
	chosen, err := options.choose(ctx)
	if err != nil || chosen == nil {
		return nil, "", err
	}
	if model, err = connect(*chosen); err != nil {
		return nil, "", fmt.Errorf("%s: %w", chosen.provider.name, err)
	}
	return model, chosen.provider.name + ":" + chosen.model, nil
}

// choose returns nil for no model.
func (o Options) choose(ctx context.Context) (*choice, error) {
	notes := cmp.Or(o.Notes, io.Discard)
	env, err := loadEnvironment(o.EnvFile)
	if err != nil && o.EnvFile == "" { // the file may be some other program's
		_, err = fmt.Fprintf(notes, "Going on without .env: %v.\n", err)
	}
	if err != nil {
		return nil, err
	}
	requested := o.Model
	if requested == "" {
		requested, _ = env.lookup(modelVariable)
	}
	isRequired := requested != "" || o.BaseURL != "" || o.Required
	p, model := findProvider(requested, o.BaseURL != "", env)
	p, err = env.fetchKey(ctx, p, o.FetchSecret)
	switch {
	case err != nil:
		return nil, err
	case p == nil && isRequired:
		return nil, errors.New(
			"no model is set up; set a key such as OPENAI_API_KEY or ANTHROPIC_API_KEY, or name ollama:NAME",
		)
	case p == nil:
		return nil, nil
	}
	chosen, err := p.settle(model, o.BaseURL, env)
	if prefix, _, _ := strings.Cut(requested, ":"); err == nil {
		chosen.isProviderNamed = strings.EqualFold(prefix, p.name)
	} else if !isRequired { // the key may be there for some other program
		_, err = fmt.Fprintf(notes, "Answering without a model, although %s is set: %v.\n", p.keyVariable, err)
	}
	return chosen, err
}
