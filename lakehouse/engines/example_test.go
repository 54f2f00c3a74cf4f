package engines_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lakecopilot/lakecopilot/lakehouse/engines"
	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse"
)

func ExampleOpen() {
	// Open does not connect. Pass the engine to agent.New.
	engine, err := engines.Open(context.Background(), "trinos://ana@127.0.0.1:8443/lake", engines.Options{
		Engine: warehouse.Options{Password: "a secret"},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	fmt.Println(engine.Dialect())
	// Output: trino
}
