//go:build !offline

package providers_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lakecopilot/lakecopilot/agent/llm/providers"
)

func ExampleOpen() {
	// Open sends no request. Pass the model to llm.New as Options.Model.
	model, name, err := providers.Open(context.Background(), providers.Options{
		Model: "ollama:qwen3", BaseURL: "http://127.0.0.1:11434",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(name, model != nil)
	// Output: ollama:qwen3 true
}
