package lakecopilot_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lakecopilot/lakecopilot/agent"
)

func Example() {
	ctx := context.Background()
	a, err := agent.Open(ctx, "examples/bikes", agent.Options{}) // the directory's tables and its catalog.yml
	if err != nil {
		log.Fatal(err)
	}
	defer a.Close()

	answer, err := a.Ask(ctx, "Revenue by district")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Status, answer.Result.Rows)
	fmt.Println(answer.Sources())
	// Output:
	// answered [[Centre 36.00] [Harbour 24.50]]
	// Sources: trips, stations, metric revenue.
}
