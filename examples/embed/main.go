// Command embed shows a program that embeds the agent: one lake, one catalog, and a question asked
// for two callers. Run it from the repository's root, with a question of your own if you like.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/lakecopilot/lakecopilot/agent"
)

func main() {
	question := cmp.Or(strings.Join(os.Args[1:], " "), "Revenue by station")
	if err := run(context.Background(), os.Stdout, "examples/bikes", question); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, root, question string) error {
	a, err := agent.Open(ctx, root, agent.Options{})
	if err != nil {
		return err
	}
	defer a.Close()

	for _, caller := range []agent.Identity{
		{Name: "head office"},
		{Name: "harbour office", Role: "district_manager", Attributes: map[string]string{"district": "Harbour"}},
	} {
		answer, err := a.Ask(agent.WithIdentity(ctx, caller), question)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "For the %s (%s):\n%s\n%s\n\n", caller.Name, answer.Status, answer.Text, answer.Sources())
	}
	return nil
}
