package records_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/dq"
	"github.com/lakecopilot/lakecopilot/lakehouse"
	"github.com/lakecopilot/lakecopilot/lakehouse/lakesql"
	"github.com/lakecopilot/lakecopilot/lakehouse/records"
)

type audit struct{ CreatedAt time.Time }

type part struct {
	PartID uint16
	Weight *float64
}

type order struct {
	audit
	OrderID int
	Day     time.Time `type:"DATE"`
	Price   string    `db:"amount" type:"DECIMAL(8,2)"`
	Note    sql.NullString
	Rating  *float32
	Photo   []byte
	Parts   []part
	Skipped chan int `db:"-"`
}

func TestStructsSurviveATableAndRows(t *testing.T) {
	day := time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)
	orders := []order{
		{audit: audit{day.Add(time.Hour)}, OrderID: 1, Day: day, Price: "-0.05"},
		{
			audit: audit{day}, OrderID: 2, Day: day, Price: "123456.70",
			Note:   sql.NullString{String: "(null)", Valid: true},
			Rating: new(float32(0.1)), Photo: []byte{0, 255}, Parts: []part{{7, new(1.5)}, {8, nil}},
		},
	}
	batches, err := records.FromStructs(orders)
	require.NoError(t, err)
	lake, err := lakehouse.Open(t.Context(), lakehouse.Options{Roots: []string{t.TempDir()}})
	require.NoError(t, err)
	defer lake.Close()
	require.NoError(t, lake.Write(t.Context(), "orders", batches, lakehouse.WriteOptions{}))
	result, err := lake.Query(t.Context(), "FROM orders ORDER BY order_id")
	require.NoError(t, err)
	actual, err := records.ToStructs[order](result.Batches)
	require.NoError(t, err)
	assert.Equal(t, orders, actual)

	db := lakesql.OpenDB(lake)
	defer db.Close()
	for _, condition := range []string{"true", "false"} {
		rows, err := db.Query("SELECT order_id, day, created_at, amount, note, photo FROM orders WHERE " + condition)
		require.NoError(t, err)
		copied, err := records.FromRows(rows)
		require.NoError(t, err)
		for _, field := range copied[0].Schema().Fields() {
			expected, _ := batches[0].Schema().FieldsByName(field.Name)
			assert.Equal(t, expected[0].Type, field.Type, field.Name)
		}
	}
}

func TestLossyConversionsAreRefused(t *testing.T) {
	for _, price := range []string{"0.001", "1234567", "NaN", "1/2"} {
		_, err := records.FromStructs([]order{{Price: price}})
		assert.ErrorContains(t, err, "row 1, column amount", price)
	}
	_, err := records.FromStructs([]struct{ N uint64 }{{math.MaxUint64}})
	assert.Error(t, err)
	batches, err := records.FromStructs([]struct{ N *int }{{nil}})
	require.NoError(t, err)
	_, err = records.ToStructs[struct{ N int }](batches)
	assert.ErrorContains(t, err, "NULL")
	_, err = records.ToStructs[struct{ Other int }](batches)
	assert.ErrorContains(t, err, "no column other")
}

func Example() {
	type Payment struct {
		PaymentID int
		Amount    float64
	}
	batches, err := records.FromStructs([]Payment{{1, 20}, {2, -5}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := dq.Check(context.Background(), batches, dq.Rule{Name: "positive", Check: "amount > 0"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(records.ToStructs[Payment](result.Quarantined))
	// Output: [{2 -5}] <nil>
}
