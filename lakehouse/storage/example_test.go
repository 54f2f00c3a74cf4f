package storage_test

import (
	"context"
	"fmt"
	"log"
	"sync"

	"gocloud.dev/blob/memblob"

	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/objectstore"
	"github.com/lakecopilot/lakecopilot/lakehouse/storage"
)

// A recordingStore wraps a Store, and records the names of the objects that are opened.
type recordingStore struct {
	storage.Store
	openedNames sync.Map
}

func (s *recordingStore) Open(ctx context.Context, name string) (storage.File, error) {
	s.openedNames.Store(name, true)
	return s.Store.Open(ctx, name)
}

// A lake reads a root that is a URL through the Store that Options.OpenStore returns.
func ExampleStore() {
	ctx, bucket := context.Background(), memblob.OpenBucket(nil)
	if err := bucket.WriteAll(ctx, "lake/orders.csv", []byte("units\n2\n5\n"), nil); err != nil {
		log.Fatal(err)
	}
	bucketStore, err := objectstore.FromBucket(ctx, bucket, "mem://bucket/lake")
	if err != nil {
		log.Fatal(err)
	}
	store := &recordingStore{Store: bucketStore}
	lake, err := lakehouse.Open(ctx, lakehouse.Options{
		Roots:     []string{"mem://bucket/lake"},
		OpenStore: func(context.Context, string) (storage.Store, error) { return store, nil },
	})
	if err != nil {
		log.Fatal(err)
	}
	defer lake.Close()

	result, err := lake.Query(ctx, "SELECT max(units) FROM orders")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Batches[0].Column(0))
	for name := range store.openedNames.Range {
		fmt.Println("opened", name)
	}
	// Output:
	// [5]
	// opened orders.csv
}
