package mcpadapter_test

import (
	"context"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/mcpadapter"
)

func ExampleNewServer() {
	ctx := context.Background()
	a, err := agent.Open(ctx, "../examples/bikes", agent.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer a.Close()
	server := mcpadapter.NewServer(a.Tools(), nil)

	// A program would now call ServeStdio or Serve. Here a client connects in memory.
	serverSide, clientSide := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, serverSide, nil); err != nil {
		log.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "example"}, nil).Connect(ctx, clientSide, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(ctx, &mcp.CallToolParams{
		Name: "run_sql", Arguments: map[string]string{"sql": "SELECT SUM(docks) AS docks FROM stations"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	// Output:
	// |docks|
	// |-|
	// |68|
	//
	// Sources: stations.
}
