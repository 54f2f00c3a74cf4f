package llm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/agent/llm/llmtest"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

func Example() {
	ctx := context.Background()
	c, err := catalog.Load("../../examples/bikes/catalog.yml")
	if err != nil {
		log.Fatal(err)
	}
	lake, err := lakehouse.Open(ctx, lakehouse.Options{Roots: []string{"../../examples/bikes"}})
	if err != nil {
		log.Fatal(err)
	}
	defer lake.Close()
	a, err := agent.New(lake, agent.Options{Catalog: c})
	if err != nil {
		log.Fatal(err)
	}

	// A real program would use openai.New or anthropic.New.
	model := llmtest.New(
		llmtest.Call("run_sql", `{"sql": "SELECT MAX(fare) AS fare FROM trips"}`),
		llmtest.Say("The dearest trip cost €12."),
	)
	assistant, err := llm.New(a, llm.Options{Model: model})
	if err != nil {
		log.Fatal(err)
	}

	var conversation llm.Conversation
	for _, question := range []string{"Revenue by district", "What did the priciest hire set its rider back?"} {
		answer, err := assistant.FollowUp(ctx, conversation, question)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(answer.Result.Rows, answer.ByModel, answer.Sources())
		conversation = conversation.With(question, answer)
	}
	// Output:
	// [[Centre 36.00] [Harbour 24.50]] false Sources: trips, stations, metric revenue.
	// [[12.00]] true Sources: trips.
}
