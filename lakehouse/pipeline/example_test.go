package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/lakecopilot/lakecopilot/dq"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline"
)

func Example() {
	lake, err := os.MkdirTemp("", "lake")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(lake)
	if err := os.WriteFile(filepath.Join(lake, "orders.csv"), []byte("id,units\n1,3\n1,3\n2,1.5\n3,0\n"), 0o644); err != nil {
		log.Fatal(err)
	}

	// pipeline.Load reads the same from a pipeline.yml.
	config := &pipeline.Config{
		Sources: map[string]pipeline.Source{"orders": {Path: "orders.csv"}},
		Tables: map[string]pipeline.Table{
			"silver.orders": {
				From:       "bronze.orders",
				Columns:    map[string]pipeline.Column{"id": {Type: "bigint"}, "units": {Type: "integer"}},
				Rules:      []dq.Rule{{Name: "sells", Check: "units > 0"}},
				Duplicates: &pipeline.Duplicates{Key: []string{"id"}},
			},
		},
	}
	report, err := pipeline.Run(context.Background(), lake, config, pipeline.Options{})
	if err != nil {
		log.Fatal(err)
	}
	silver := report.Steps[1]
	fmt.Printf("%+v\n", silver.Counts)
	for _, violation := range silver.Violations {
		fmt.Println(violation.Rule, violation.Examples)
	}
	// Output:
	// {In:4 Kept:1 Duplicates:1 Quarantined:2}
	// sells [orders.csv:5 9]
	// units_is_integer [orders.csv:4 9.9]
}

func ExampleParse() {
	_, err := pipeline.Parse([]byte(`sources:
  people: {path: raw/*.csv}
tables:
  silver.people: {form: bronze.people}`))
	if fault, ok := errors.AsType[*pipeline.ConfigError](err); ok {
		fmt.Println("line", fault.Line)
	}
	// Output: line 4
}
