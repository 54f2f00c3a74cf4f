package lakesql_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"

	_ "github.com/lakecopilot/lakecopilot/lakehouse/lakesql" // registers the driver
)

func Example() {
	db, err := sql.Open("lakehouse", "../../examples/bikes")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	var stationCount int
	row := db.QueryRowContext(context.Background(), "SELECT count(*) FROM stations WHERE district = ?", "Harbour")
	if err := row.Scan(&stationCount); err != nil {
		log.Fatal(err)
	}
	fmt.Println(stationCount)
	// Output: 2
}
