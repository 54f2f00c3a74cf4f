package azuresearch_test

import (
	"context"
	"fmt"
	"log"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/lakecopilot/lakecopilot/retrieve"
	"github.com/lakecopilot/lakecopilot/retrieve/azuresearch"
)

func Example() {
	service := newService() // stands in for https://SERVICE.search.windows.net
	defer service.Close()

	ctx := context.Background()
	index, err := azuresearch.New(service.URL+"/handbook", azuresearch.Options{
		APIKey: adminKey, SemanticRanker: true, Client: policy.ClientOptions{Transport: service.Client()},
	})
	if err != nil {
		log.Panic(err)
	}
	search, err := index.Retriever(ctx, []retrieve.Document{
		{ID: "returns", Title: "Returns", Text: "Refunds count in the month of the sale."},
		{ID: "delivery", Title: "Delivery", Text: "Parcels arrive within a week."},
	})
	if err != nil {
		log.Panic(err)
	}
	hits, err := search.Search(ctx, "when do refunds count", 1)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(hits[0].Text)
	// Output: Refunds count in the month of the sale.
}
