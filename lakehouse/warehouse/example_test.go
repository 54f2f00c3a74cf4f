package warehouse_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/guard"
	"github.com/lakecopilot/lakecopilot/lakehouse/warehouse"
)

// An agent takes its own SQL, and the server gets the guard's print in the server's.
func ExampleFromServer() {
	server := &scripted{} // any Server; trino.Open and the others bring their own
	engine, err := warehouse.FromServer(server, guard.Trino, warehouse.Options{})
	if err != nil {
		log.Fatal(err)
	}
	a, err := agent.New(engine, agent.Options{NoCatalog: true, MaxRows: 10})
	if err != nil {
		log.Fatal(err)
	}
	result, err := a.RunSQL(context.Background(), "SELECT sum(units) / 2 AS half FROM gold.sales")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.last)
	fmt.Println(result.Sources())
	// Output:
	// SELECT CAST(sum("sales"."units") AS DOUBLE) / 2 AS "half" FROM "gold"."sales" LIMIT 11
	// Sources: gold.sales.
}
