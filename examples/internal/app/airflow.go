package app

import (
	"fmt"
	"os"
	"strings"

	"github.com/lakecopilot/lakecopilot/agent"
	"github.com/lakecopilot/lakecopilot/lakehouse/airflow"
)

// addAirflow lets job_runs read the Airflow that the environment names, if any.
func addAirflow(options *agent.Options) error {
	address := os.Getenv("AIRFLOW_API_URL")
	if address == "" {
		return nil
	}
	client, err := airflow.New(address, airflow.Options{
		Username: os.Getenv("AIRFLOW_USERNAME"), Password: os.Getenv("AIRFLOW_PASSWORD"),
		Token: strings.TrimSpace(os.Getenv("AIRFLOW_API_TOKEN")),
	})
	if err != nil {
		return fmt.Errorf("%w (see AIRFLOW_API_URL, AIRFLOW_USERNAME, AIRFLOW_PASSWORD and AIRFLOW_API_TOKEN)", err)
	}
	options.Scheduler = client
	return nil
}
