package shop_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/lakecopilot/lakecopilot/examples/shop"
)

func ExampleGenerate() {
	directory, err := os.MkdirTemp("", "shop")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(directory)

	manifest, err := shop.Generate(context.Background(), directory, shop.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(manifest.Rows["orders"], "orders, of which", manifest.DuplicateOrders, "are duplicates")
	// Output: 31155 orders, of which 155 are duplicates
}
