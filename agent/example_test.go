package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/catalog"
)

func Example() {
	ctx := context.Background()
	a, err := agent.Open(ctx, "../examples/bikes", agent.Options{})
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

	// The same question, for a caller who may see one district.
	ctx = agent.WithIdentity(ctx, agent.Identity{Role: "district_manager", Attributes: map[string]string{"district": "Harbour"}})
	if answer, err = a.Ask(ctx, "Revenue by district"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Status, answer.Result.Rows)
	// Output:
	// answered [[Centre 36.00] [Harbour 24.50]]
	// Sources: trips, stations, metric revenue.
	// answered [[Harbour 24.50]]
}

func ExampleNew() {
	ctx := context.Background()
	c, err := catalog.Load("../examples/bikes/catalog.yml")
	if err != nil {
		log.Fatal(err)
	}
	lake, err := lakehouse.Open(ctx, lakehouse.Options{Roots: []string{"../examples/bikes"}, Memory: 256 << 20})
	if err != nil {
		log.Fatal(err)
	}
	defer lake.Close()
	a, err := agent.New(lake, agent.Options{Catalog: c})
	if err != nil {
		log.Fatal(err)
	}

	result, err := a.RunSQL(ctx, "SELECT sum(docks) FROM stations")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Rows)

	_, err = a.RunSQL(ctx, "DROP TABLE stations")
	if refusal, ok := errors.AsType[*guard.Refusal](err); ok {
		fmt.Println(refusal.Code)
	}
	// Output:
	// [[68]]
	// not_select
}

type greeting struct {
	Text string `json:"text"`
}

func (g greeting) String() string { return g.Text }

func ExampleNewTool() {
	type arguments struct {
		Name string `json:"name" jsonschema:"whom to greet"`
	}
	tool := agent.NewTool("greet", "Greet", "Says hello.", func(_ context.Context, in arguments) (greeting, error) {
		return greeting{"Hello, " + in.Name}, nil
	})
	fmt.Println(tool.Call(context.Background(), json.RawMessage(`{"name": "world"}`)))
	fmt.Println(tool.InputSchema().Required)
	// Output:
	// Hello, world <nil>
	// [name]
}
