package engine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/source"
)

// An encodedPart yields batches in which each column is plain or dictionary-encoded, as Parquet's pages are.
type encodedPart struct {
	source.Part // the same rows in one plain batch
	batches     [][]arrow.Array
	bounds      map[int][2]int64
}

func (p encodedPart) Range(column int) (low, high scalar.Scalar) {
	if bounds, ok := p.bounds[column]; ok {
		return scalar.NewInt64Scalar(bounds[0]), scalar.NewInt64Scalar(bounds[1])
	}
	return nil, nil
}

func (p encodedPart) Read(_ context.Context, columns []int, yield func([]arrow.Array) error) error {
	for _, batch := range p.batches {
		arrays := make([]arrow.Array, len(columns))
		for i, column := range columns {
			arrays[i] = batch[column]
		}
		if err := yield(arrays); err != nil {
			return err
		}
	}
	return nil
}

func encodeDictionary(t *testing.T, values arrow.Array) arrow.Array {
	if values.DataType().ID() == arrow.BOOL {
		return values
	}
	encodedType := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: values.DataType()}
	builder := array.NewDictionaryBuilder(memory.NewGoAllocator(), encodedType)
	require.NoError(t, builder.AppendArray(values))
	return builder.NewArray()
}

// encodeParts returns a copy of table in which a batch of a column is plain with the probability plainShare.
func encodeParts(t *testing.T, table *partedTable, random *rand.Rand, plainShare float64) *partedTable {
	const batchRows = 150
	encodedTable, columns := &partedTable{schema: table.schema}, make([]int, table.schema.NumFields())
	for i := range columns {
		columns[i] = i
	}
	for _, part := range table.parts {
		encoded := encodedPart{Part: part, bounds: map[int][2]int64{}}
		encoded.batches = make([][]arrow.Array, (part.Rows()+batchRows-1)/batchRows)
		require.NoError(t, part.Read(t.Context(), columns, func(arrays []arrow.Array) error {
			for column, plain := range arrays {
				if plain.DataType().ID() == arrow.INT64 {
					values, err := vector.FromArrow(nil, plain)
					require.NoError(t, err)
					low, high := vector.Bounds(values)
					encoded.bounds[column] = [2]int64{low, high}
				}
				dictionary := encodeDictionary(t, plain)
				for i := range int64(len(encoded.batches)) {
					values := dictionary
					if random.Float64() < plainShare {
						values = plain
					}
					batch := array.NewSlice(values, i*batchRows, min((i+1)*batchRows, part.Rows()))
					encoded.batches[i] = append(encoded.batches[i], batch)
				}
			}
			return nil
		}))
		encodedTable.parts = append(encodedTable.parts, encoded)
	}
	return encodedTable
}

var starQueries = []string{
	"SELECT * FROM fact",
	"SELECT hashed, count(*), sum(small), count(flag) FROM fact WHERE hashed > 5e11::BIGINT GROUP BY 1 ORDER BY 1",
	"SELECT label, count(*), sum(fact.i) FROM fact JOIN product ON hashed = product.id GROUP BY 1 ORDER BY 1",
	"SELECT label, count(*) FROM fact LEFT JOIN product ON hashed = product.id AND flag GROUP BY 1 ORDER BY 1",
	"SELECT count(*), sum(product.i) FROM fact LEFT JOIN product ON hashed = product.id",
	"SELECT count(*), sum(fact.i) FROM fact JOIN product ON hashed = product.id WHERE label = 'label 3'",
	"SELECT sum(fact.i), max(customer.i) FROM fact JOIN customer ON buyer = customer.id WHERE small = 1 AND flag",
	`SELECT name, count(*), max(city.i) FROM fact JOIN customer ON buyer = customer.id JOIN city ON city_id = city.i
		JOIN product ON hashed = product.id WHERE region = 2 AND product.i <> city.i GROUP BY 1 ORDER BY 1`,
	`SELECT count(*), sum(fact.i) FROM fact, customer, city
		WHERE buyer = customer.id AND city_id = city.i AND small = city.i AND region < 3`,
}

// A first query may hash where a later one builds a join index, and loads columns from any mix of encodings.
func TestFirstAndLaterQueriesAgreeOnEveryEncoding(t *testing.T) {
	plain := map[string]*partedTable{
		"fact": numbered(t, 6, 700, `nullif(i * 7 % (20 + i // 100), 9) * 100000000003 AS hashed,
			nullif(i % 11, 4) AS small, i * 13 % 1100 * 100000000003 AS buyer, nullif(i % 5, 3) < 2 AS flag,
			'name ' || nullif(i % (3 + i // 50), 2) AS name`),
		"product":  numbered(t, 1, 50, "i * 100000000003 AS id, 'label ' || i % 7 AS label"),
		"customer": numbered(t, 2, 500, "i * 100000000003 AS id, nullif(i % 23, 5) AS city_id"),
		"city":     numbered(t, 1, 20, "i % 6 AS region"),
	}
	streaming, streamed := engine.New(engine.Options{NoCache: true}), tables{}
	for name, table := range plain {
		streamed[name] = streaming.Open(table)
	}
	for seed, plainShare := range []float64{0, 0.05, 0.5} {
		random, encoded := rand.New(rand.NewPCG(uint64(seed), 1)), map[string]*partedTable{}
		for name, table := range plain {
			encoded[name] = encodeParts(t, table, random, plainShare)
		}
		for _, query := range starQueries {
			e, from := engine.New(engine.Options{Workers: 2}), tables{}
			for name, table := range encoded {
				from[name] = e.Open(table)
			}
			expected := rows(t, streaming, streamed, query)
			for run := range 3 {
				require.Equal(t, expected, rows(t, e, from, query),
					fmt.Sprint("seed ", seed, ", run ", run, ": ", query))
			}
		}
	}
}
