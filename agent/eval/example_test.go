package eval_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lakecopilot/lakecopilot/agent/eval"
)

func Example() {
	ctx := context.Background()
	k, err := openKiosk()
	if err != nil {
		log.Fatal(err)
	}
	defer k.lake.Close()

	set, err := eval.Parse([]byte(`
test:
  metrics:
    - q: revenue by city
      sql: SELECT city, sum(net) FROM sales GROUP BY city
  unanswerable:
    - q: What will revenue be next year?
      status: unanswerable
`))
	if err != nil {
		log.Fatal(err)
	}
	exam, err := eval.Prepare(ctx, set, k.agent)
	if err != nil {
		log.Fatal(err)
	}
	report, err := exam.Run(ctx, eval.Offline(k.agent), exam.Oracle(), eval.Unsure())
	if err != nil {
		log.Fatal(err)
	}
	for _, score := range report.Scores {
		fmt.Printf("%s: %d right, %d declined, %d wrong\n", score.Agent, score.Right, score.Declined, score.Wrong)
	}
	// Output:
	// offline: 2 right, 0 declined, 0 wrong
	// oracle: 2 right, 0 declined, 0 wrong
	// unsure: 0 right, 2 declined, 0 wrong
}

func ExampleReconcile() {
	k, err := openKiosk()
	if err != nil {
		log.Fatal(err)
	}
	defer k.lake.Close()

	report, err := eval.Reconcile(context.Background(), k.agent, eval.Dashboard{Table: "dashboard"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Markdown())
	// Output:
	// # dashboard
	//
	// 0 of 2 cells agree with the metrics to the cent.
	//
	// | column | metric | cells | differing |
	// |---|---|---|---|
	// | revenue | net_revenue | 2 | 2 |
	//
	// The column revenue equals the metric gross_revenue in every cell.
	//
	// | city | column | dashboard | metric | difference | problem |
	// |---|---|---|---|---|---|
	// | Oslo | revenue | 23.00 | 20.75 | 2.25 | differs |
	// | Bergen | revenue | 4.00 | 3.00 | 1.00 | differs |
}
