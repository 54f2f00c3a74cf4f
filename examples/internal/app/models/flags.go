// Package models holds the flags by which the example programs choose a language model.
package models

import (
	"context"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/providers"
	"github.com/lakecopilot/lakecopilot/examples/internal/app"
)

// Flags say which model to ask, when, and within what limits.
type Flags struct {
	Model   string // PROVIDER:NAME, a provider alone, or a name at the first provider that has a key
	BaseURL string
	EnvFile string
	Prices  map[string]llm.Price // by the model's name
	Options llm.Options
}

// Register adds the flags to a command's set.
func (f *Flags) Register(set *pflag.FlagSet) {
	set.StringVar(&f.Model, "model", "", "the model, as `PROVIDER:NAME`; the providers are "+
		strings.Join(providers.ListNames(), ", ")+" (default: by the keys that are set)")
	f.RegisterShared(set)
}

// RegisterShared adds all the flags but --model, for a command that names several models.
func (f *Flags) RegisterShared(set *pflag.FlagSet) {
	set.StringVar((*string)(&f.Options.Mode), "mode", string(llm.PlannerFirst), "`who` answers: planner, model, or auto for the planner and then the model")
	set.StringVar(&f.BaseURL, "base-url", "", "the `address` of the model's API, in place of the provider's own")
	set.StringVar(&f.EnvFile, "env-file", "", "a `file` of keys and settings (default: .env, if there is one)")
	set.Func("price", "a model's US dollars for a million tokens, as `NAME=INPUT/OUTPUT`; repeatable", f.addPrice)
	set.IntVar(&f.Options.MaxSteps, "max-steps", llm.DefaultMaxSteps, "the most replies of the model to one question")
	set.IntVar(&f.Options.MaxTokens, "max-tokens", llm.DefaultMaxTokens, "the most tokens for one question")
	set.DurationVar(&f.Options.Timeout, "model-timeout", llm.DefaultTimeout, "the longest that the model may work on one question")
}

func (f *Flags) addPrice(text string) error {
	name, amounts, _ := strings.Cut(text, "=")
	first, second, _ := strings.Cut(amounts, "/")
	input, inputErr := strconv.ParseFloat(first, 64)
	output, outputErr := strconv.ParseFloat(second, 64)
	if valid := inputErr == nil && outputErr == nil && min(input, output) >= 0 && !math.IsInf(input+output, 0); !valid {
		return errors.New("write it as NAME=INPUT/OUTPUT, such as my-model=1.25/10")
	}
	if f.Prices == nil {
		f.Prices = map[string]llm.Price{}
	}
	f.Prices[name] = llm.Price{Input: input, Output: output}
	return nil
}

// Assistant returns an assistant over a, which may be nil, and the name of its model, which is empty
// offline. A key that this build cannot use is reported to notes.
func (f *Flags) Assistant(ctx context.Context, a *agent.Agent, notes io.Writer) (*llm.Assistant, string, error) {
	options := f.Options
	if options.MaxSteps < 1 || options.MaxTokens < 1 || options.Timeout <= 0 {
		return nil, "", errors.New("--max-steps, --max-tokens and --model-timeout must be above 0")
	}
	var name string
	if options.Mode != llm.PlannerOnly {
		var err error
		options.Model, name, err = providers.Open(ctx, providers.Options{
			Model: f.Model, BaseURL: f.BaseURL, EnvFile: f.EnvFile, FetchSecret: app.Secret, Notes: notes,
			Required: options.Mode == llm.ModelOnly || len(options.Tools) > 0,
		})
		if err != nil {
			return nil, "", err
		}
	}
	_, model, _ := strings.Cut(name, ":")
	for _, key := range []string{model, name} {
		if price, ok := f.Prices[key]; ok {
			options.Price = &price
		}
	}
	assistant, err := llm.New(a, options)
	return assistant, name, err
}
