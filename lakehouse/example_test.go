package lakehouse_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/lakecopilot/lakecopilot/lakehouse"
)

// exampleLake returns a lake with one file, orders.csv, and a function that removes it.
func exampleLake(ctx context.Context) (*lakehouse.Lake, func()) {
	dir, err := os.MkdirTemp("", "lake")
	check(err)
	check(os.WriteFile(filepath.Join(dir, "orders.csv"), []byte("city,email,units\nPune,a@example.com,2\nOslo,b@example.com,1\nPune,c@example.com,4\n"), 0o666))
	lake, err := lakehouse.Open(ctx, lakehouse.Options{Roots: []string{dir}})
	check(err)
	return lake, func() { os.RemoveAll(dir) }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	lake, remove := exampleLake(ctx)
	defer remove()

	result, err := lake.Query(ctx, "SELECT city, count(*) FROM orders GROUP BY city ORDER BY city")
	check(err)
	defer result.Release()
	for _, batch := range result.Batches {
		fmt.Println(batch.Column(0), batch.Column(1))
	}
	// Output: ["Oslo" "Pune"] [1 2]
}

func ExampleLake_Write() {
	ctx := context.Background()
	lake, remove := exampleLake(ctx)
	defer remove()

	orders, err := lake.Query(ctx, "SELECT city, units FROM orders")
	check(err)
	for range 2 {
		check(lake.Write(ctx, "silver.orders", orders.Batches, lakehouse.WriteOptions{PartitionBy: []string{"city"}}))
	}
	for _, query := range []string{"SELECT * FROM silver.orders", "SELECT * FROM silver.orders VERSION AS OF 0"} {
		result, err := lake.Query(ctx, query)
		check(err)
		fmt.Println(result.NumRows(), "rows at version", *result.Tables[0].Version)
	}
	// Output:
	// 6 rows at version 1
	// 3 rows at version 0
}

func ExampleLake_Restrict() {
	ctx := context.Background()
	lake, remove := exampleLake(ctx)
	defer remove()

	view := lake.Restrict(lakehouse.ShownTable{Name: "orders", Columns: []string{"city", "units"}})
	table, err := view.Describe(ctx, "orders")
	check(err)
	for _, column := range table.Columns {
		fmt.Println(column.Name, column.Type)
	}
	// Output:
	// city VARCHAR
	// units BIGINT
}

func ExampleQueryError() {
	ctx := context.Background()
	lake, remove := exampleLake(ctx)
	defer remove()

	_, err := lake.Query(ctx, "SELECT sum(unitz) FROM orders")
	if fault, ok := errors.AsType[*lakehouse.QueryError](err); ok {
		fmt.Println(fault.Pos.Line, fault.Pos.Column, fault.Message)
	}
	// Output: 1 12 no column "unitz" in orders; did you mean units?
}
