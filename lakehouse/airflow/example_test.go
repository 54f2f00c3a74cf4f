package airflow_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lakecopilot/lakecopilot/lakehouse/airflow"
	"github.com/lakecopilot/lakecopilot/lakehouse/jobs"
)

func Example() {
	server := startStandIn(3) // in place of a real Airflow 3

	// As agent.Options.Scheduler, this client would add the same runs to job_runs.
	client, err := airflow.New(server.URL+"/airflow", airflow.Options{Username: "reader", Password: "test-secret"})
	if err != nil {
		log.Fatal(err)
	}
	report, err := client.Runs(context.Background(), jobs.Query{Pipeline: "nightly", Limit: 1})
	if err != nil {
		log.Fatal(err)
	}
	server.Close()

	fmt.Println(report.Runs[0].ID, report.Runs[0].Status)
	for _, task := range report.Tasks {
		fmt.Println("-", task.Name, task.Status)
	}
	// Output:
	// scheduled__2025-03-05T00:00:00+00:00 failed
	// - load failed
	// - extract[0] succeeded
	// - announce upstream_failed
}
