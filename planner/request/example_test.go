package request_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/lakecopilot/lakecopilot/planner/request"
)

// A request's JSON form is the argument of the tool query_metrics.
func ExampleRequest() {
	topCities := request.Request{
		Metrics: []string{"sales"},
		GroupBy: []string{"city"},
		OrderBy: []request.Order{{Field: "sales", Desc: true}},
		Limit:   3,
	}
	encoded, err := json.Marshal(topCities)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(encoded))
	// Output: {"metrics":["sales"],"group_by":["city"],"order_by":[{"field":"sales","desc":true}],"limit":3}
}
