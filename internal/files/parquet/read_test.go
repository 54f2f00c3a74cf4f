package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/files/filetest"
)

// randomBatch has a column of each layout. Its values grow more varied, so that dictionaries overflow midway.
func randomBatch(t require.TestingT, random *rand.Rand, rows int, nullShare float64) arrow.RecordBatch {
	number := func(n int) string { return fmt.Sprint(n - 50) }
	money := func(n int) string { return fmt.Sprintf("%d.25", n-50) }
	columns := []struct {
		arrow.Field
		spell func(n int) string
	}{
		{field("flag", arrow.FixedWidthTypes.Boolean), func(n int) string { return fmt.Sprint(n%3 == 0) }},
		{field("tiny", arrow.PrimitiveTypes.Int8), func(n int) string { return number(n % 128) }},
		{field("count", int32Type), number},
		{field("key", int64Type), number},
		{field("ratio", float64Type), money},
		{field("price", decimalType(9, 2)), money},
		{field("total", decimalType(30, 2)), money},
		{field("word", stringType), func(n int) string { return strings.Repeat("é", n%13) + number(n) }},
	}
	var fields []arrow.Field
	var arrays []arrow.Array
	for _, column := range columns {
		b := array.NewBuilder(memory.NewGoAllocator(), column.Type)
		for row := range rows {
			if random.Float64() < nullShare {
				b.AppendNull()
			} else {
				require.NoError(t, b.AppendValueFromString(column.spell(random.IntN(1+row/4))))
			}
		}
		column.Nullable = nullShare > 0
		fields, arrays = append(fields, column.Field), append(arrays, b.NewArray())
	}
	return array.NewRecordBatch(schemaOf(fields...), arrays, int64(rows))
}

func TestEveryWayOfWritingReadsAlike(t *testing.T) {
	codecs := []compress.Compression{compress.Codecs.Uncompressed, compress.Codecs.Snappy, compress.Codecs.Zstd, compress.Codecs.Lz4Raw}
	for seed := range 24 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		rows := 1 + random.IntN(1500)
		if seed%8 == 1 {
			rows += batchRows
		}
		batch := randomBatch(t, random, rows, []float64{0, 0.3, 0.01, 0.97, 1}[seed%5])
		options := []pq.WriterProperty{
			pq.WithCompression(codecs[random.IntN(len(codecs))]), pq.WithDataPageVersion(pq.DataPageVersion(random.IntN(2))),
			pq.WithDataPageSize(int64(1 << (8 + random.IntN(10)))), pq.WithBatchSize(int64(50 + random.IntN(300))),
			pq.WithDictionaryDefault(random.IntN(4) > 0), pq.WithDictionaryPageSizeLimit(int64(1 << (8 + random.IntN(12)))),
			pq.WithStoreDecimalAsInteger(random.IntN(2) == 0), pq.WithMaxRowGroupLength(int64(1 + rows/3)),
		}
		if seed%6 == 5 {
			options = append(options, pq.WithDictionaryDefault(false),
				pq.WithEncodingFor("key", pq.Encodings.DeltaBinaryPacked), pq.WithEncodingFor("word", pq.Encodings.DeltaByteArray),
				pq.WithEncodingFor("ratio", pq.Encodings.ByteStreamSplit), pq.WithEncodingFor("flag", pq.Encodings.RLE))
		}
		if seed%8 == 1 {
			options = append(options, pq.WithMaxRowGroupLength(int64(rows)))
		}
		got := filetest.Columns(t, openBatch(t, batch, options...))
		for i, values := range batch.Columns() {
			require.True(t, slices.Equal(filetest.Spell(values), got[batch.ColumnName(i)]), "seed %d, column %s", seed, batch.ColumnName(i))
		}
	}
}

func TestUnpackEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := uint(1); width <= 32; width++ {
		want, packed := make([]uint32, 75), make([]byte, 75*4+slack)
		for i := range want {
			want[i] = random.Uint32() >> (32 - width)
			for bit := range width {
				at := uint(i)*width + bit
				packed[at/8] |= byte(want[i]>>bit&1) << (at % 8)
			}
		}
		for first := range uint(9) {
			got := make([]uint32, 75-first)
			unpack(got, packed, first, width)
			require.Equal(t, want[first:], got, "width %d from %d", width, first)
		}
	}
}

func TestDictionariesAreKeptAndSmallDecimalsNarrow(t *testing.T) {
	rows := "[" + strings.Repeat(`{"city": "Oslo", "price": "1.50"},`, batchRows) + `{"city": "Pune"}]`
	f := openBatch(t, batchOf(t, rows, field("city", stringType), field("price", decimalType(12, 2))))
	var dictionaries []arrow.ArrayData
	require.NoError(t, filetest.Scan(f, []int{0, 1}, func(arrays []arrow.Array) {
		dictionaries = append(dictionaries, arrays[0].(*array.Dictionary).Dictionary().Data())
		if prices, ok := arrays[1].(*array.Dictionary); ok || arrays[1].Len() > 1 { // the last batch is one NULL
			assert.IsType(t, &array.Decimal64{}, prices.Dictionary())
		}
	}))
	require.Len(t, dictionaries, 2)
	assert.Same(t, dictionaries[0], dictionaries[1])
	assert.Equal(t, decimalType(12, 2), f.Schema().Field(1).Type)
}

func TestTextBufferGrowsWithinAPage(t *testing.T) {
	var page, expected []byte
	for i := range 300 {
		value := bytes.Repeat([]byte{byte(i)}, i*i%20_011)
		page = append(binary.LittleEndian.AppendUint32(page, uint32(len(value))), value...)
		expected = append(expected, value...)
	}
	actual := byteStrings{offsets: []int32{0}}
	rest, err := actual.appendPlain(slices.Grow(page, slack), 300)
	require.NoError(t, err)
	assert.Empty(t, rest)
	assert.True(t, bytes.Equal(expected, actual.data))
}

func TestLogicalTypes(t *testing.T) {
	f := openBatch(t, batchOf(t, `[{"ms": -1, "ns": -1, "clock": 1500, "u": 4294967295, "id": "00112233-4455-6677-8899-aabbccddeeff",
		"nested": [{"price": "-1.5", "at": 1000}], "pairs": [{"key": "a", "value": 7}]}, {}]`,
		field("ms", arrow.FixedWidthTypes.Timestamp_ms), field("ns", &arrow.TimestampType{Unit: arrow.Nanosecond}),
		field("clock", arrow.FixedWidthTypes.Time32ms), field("u", arrow.PrimitiveTypes.Uint32), field("id", extensions.NewUUIDType()),
		field("nested", arrow.ListOf(arrow.StructOf(field("price", decimalType(4, 1)), field("at", arrow.FixedWidthTypes.Timestamp_ms)))),
		field("pairs", arrow.MapOf(stringType, arrow.PrimitiveTypes.Int8))))
	assert.Equal(t, map[string][]string{
		"ms": {"1969-12-31T23:59:59.999Z", null}, "ns": {"1969-12-31T23:59:59.999999", null}, "clock": {"00:00:01.500000", null},
		"u": {"4294967295", null}, "id": {"00112233-4455-6677-8899-aabbccddeeff", null},
		"nested": {`[{"at":"1970-01-01T00:00:01Z","price":"-1.5"}]`, null}, "pairs": {`[{"key":"a","value":7}]`, null},
	}, filetest.Columns(t, f))
}

func TestInt96ReachesTheYear9999(t *testing.T) {
	leaf := schema.NewInt96Node("at", pq.Repetitions.Required, -1)
	inner := schema.MustGroup(schema.NewGroupNode("inner", pq.Repetitions.Required, schema.FieldList{schema.NewInt96Node("at", pq.Repetitions.Required, -1)}, -1))
	var content bytes.Buffer
	w := file.NewParquetWriter(&content, schema.MustGroup(schema.NewGroupNode("root", pq.Repetitions.Required, schema.FieldList{leaf, inner}, -1)))
	group, err := w.AppendRowGroupChecked()
	require.NoError(t, err)
	var value pq.Int96
	binary.LittleEndian.PutUint64(value[:], uint64(time.Hour))
	binary.LittleEndian.PutUint32(value[8:], 5373484)
	for range 2 {
		column, err := group.NextColumn()
		require.NoError(t, err)
		_, err = column.(*file.Int96ColumnChunkWriter).WriteBatch([]pq.Int96{value}, nil, nil)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	f, err := openBytes(t, content.Bytes())
	require.NoError(t, err)
	assert.Equal(t, map[string][]string{"at": {"9999-12-31T01:00:00"}, "inner": {`{"at":"9999-12-31T01:00:00"}`}}, filetest.Columns(t, f))
}

// withFooter rewrites a file's footer.
func withFooter(t *testing.T, content []byte, edit func(*file.Reader)) []byte {
	r, err := file.NewParquetReader(bytes.NewReader(content))
	require.NoError(t, err)
	edit(r)
	footer, err := r.MetaData().Serialize(t.Context())
	require.NoError(t, err)
	body := content[:len(content)-trailerSize-r.MetaData().Size()]
	return append(binary.LittleEndian.AppendUint32(slices.Concat(body, footer), uint32(len(footer))), "PAR1"...)
}

func TestUnknownAnnotationIsIgnored(t *testing.T) {
	content := encode(t, batchOf(t, `[{"n": 7}]`, field("n", arrow.PrimitiveTypes.Int16)), plainly)
	content = withFooter(t, content, func(r *file.Reader) { r.MetaData().FileMetaData.Schema[1].ConvertedType = nil })
	const integerAnnotation, unknownAnnotation = "\xac\x13\x10\x11", "\x0c\xc6\x01\x13\x10\x11" // field 10 becomes field 99
	require.Equal(t, 1, bytes.Count(content, []byte(integerAnnotation)))
	content = bytes.Replace(content, []byte(integerAnnotation), []byte(unknownAnnotation), 1)
	content[len(content)-trailerSize] += 2
	f, err := openBytes(t, content)
	require.NoError(t, err)
	assert.Equal(t, int32Type, f.Schema().Field(0).Type)
	assert.Equal(t, map[string][]string{"n": {"7"}}, filetest.Columns(t, f))
}

func TestOldLZ4(t *testing.T) {
	raw, err := compress.GetCodec(compress.Codecs.Lz4Raw)
	require.NoError(t, err)
	half := bytes.Repeat([]byte("lake"), 50)
	block := raw.Encode(nil, half)
	sized := append(binary.BigEndian.AppendUint32(nil, uint32(len(block))), block...)
	for name, stored := range map[string][]byte{
		"bare":       raw.Encode(nil, slices.Concat(half, half)),
		"two frames": bytes.Repeat(append(binary.BigEndian.AppendUint32(nil, 200), sized...), 2),
		"two blocks": slices.Concat(binary.BigEndian.AppendUint32(nil, 400), sized, sized),
	} {
		got, err := (&pageReader{codec: compress.Codecs.Lz4}).decompress(stored, 400)
		require.NoError(t, err, name)
		assert.Equal(t, slices.Concat(half, half), got, name)
	}
}

func TestPageChecksum(t *testing.T) {
	body := []byte{1, 2, 3, 4}
	header := binary.AppendVarint([]byte("\x15\x04\x15\x08\x15\x08\x15"), int64(int32(crc32.ChecksumIEEE(body))))
	stored := slices.Concat(header, []byte("\x3c\x15\x02\x15\x00\x00\x00"), body)
	read := func() (page, error) {
		return (&pageReader{r: bytes.NewReader(stored), end: int64(len(stored)), size: int64(len(stored))}).next()
	}
	got, err := read()
	require.NoError(t, err)
	assert.Equal(t, page{isDictionary: true, count: 1, values: body}, got)
	stored[len(stored)-1]++
	_, err = read()
	assert.ErrorContains(t, err, "checksum")
}

func TestAPageCannotClaimAHugeBuffer(t *testing.T) {
	for codec, body := range map[compress.Compression]string{
		compress.Codecs.Snappy: "\xff\xff\xff\xff\x0f\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00",
		compress.Codecs.Zstd:   "\x28\xb5\x2f\xfd\xe0\x00\x00\x00\x00\x08\x00\x00\x00\x01\x00\x00",
	} {
		stored := "\x15\x00\x15\x08\x15\x20\x2c\x15\x02\x00\x00" + body
		pages := pageReader{r: strings.NewReader(stored), end: int64(len(stored)), size: int64(len(stored)), codec: codec}
		assert.ErrorIs(t, pages.verify(1), errWrongSize)
	}
}

func TestReadStops(t *testing.T) {
	folder := filetest.NewFolder(t)
	folder.Add(t, "t.parquet", encode(t, batchOf(t, `[{"n": 1}]`, field("n", int64Type)), plainly))
	f, err := Open(t.Context(), folder, "t.parquet")
	require.NoError(t, err)
	parts, err := f.Parts(t.Context())
	require.NoError(t, err)
	enough := errors.New("enough")
	read := func(ctx context.Context) error {
		return parts[0].Read(ctx, []int{0}, func([]arrow.Array) error { return enough })
	}
	assert.Same(t, enough, read(t.Context()))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, read(cancelled), context.Canceled)

	folder.Add(t, "t.parquet", []byte("other"))
	assert.ErrorContains(t, read(t.Context()), "t.parquet changed")
}

func TestFilesThatAreNotParquet(t *testing.T) {
	good := encode(t, batchOf(t, `[{"n": 1}]`, field("n", int64Type)), plainly)
	for want, content := range map[string][]byte{
		"not a Parquet file":     nil,
		"cut short":              good[:len(good)-3],
		"encrypted":              []byte("PARE....PARE"),
		"footer claims":          []byte("PAR1\xff\xff\xff\x7fPAR1"),
		"has 1099511627776 rows": withFooter(t, good, func(r *file.Reader) { r.MetaData().RowGroups[0].NumRows = 1 << 40 }),
		"claims 2147483647":      withFooter(t, good, func(r *file.Reader) { *r.MetaData().FileMetaData.Schema[0].NumChildren = 1<<31 - 1 }),
		"other files":            withFooter(t, good, func(r *file.Reader) { r.MetaData().SetFilePath("../elsewhere") }),
	} {
		_, err := openBytes(t, content)
		assert.ErrorContains(t, err, "t.parquet: ")
		assert.ErrorContains(t, err, want)
	}
}

func damageSeeds(t require.TestingT) [][]byte {
	flat := randomBatch(t, rand.New(rand.NewPCG(3, 4)), 40, 0.2)
	nested := batchOf(t, `[{"l": [{"a": 1, "b": "x"}, null]}, {}]`, field("l", arrow.ListOf(arrow.StructOf(field("a", int64Type), field("b", stringType)))))
	return [][]byte{
		encode(t, flat, plainly, pq.WithStats(false)), encode(t, nested, pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema())),
		encode(t, flat, plainly, pq.WithCompression(compress.Codecs.Snappy), pq.WithDictionaryDefault(false), pq.WithDataPageVersion(pq.DataPageV2)),
	}
}

// checkDamaged reads everything. It may fail, but only with an error that names the file.
func checkDamaged(t *testing.T, folder filetest.Folder, content []byte) {
	folder.Add(t, "t.parquet", content)
	f, err := Open(t.Context(), folder, "t.parquet")
	if err != nil {
		require.ErrorContains(t, err, "t.parquet")
		return
	}
	parts, err := f.Parts(t.Context())
	require.NoError(t, err)
	for column := range f.Schema().NumFields() {
		for _, part := range parts {
			part.Range(column)
			require.GreaterOrEqual(t, part.Bytes(column), int64(0))
		}
		if _, err := filetest.Column(f, column); err != nil {
			require.ErrorContains(t, err, "t.parquet")
		}
	}
}

func TestDamagedFilesNeverPanic(t *testing.T) {
	folder, random := filetest.NewFolder(t), rand.New(rand.NewPCG(5, 6))
	for _, seed := range damageSeeds(t) {
		for range 400 {
			content := bytes.Clone(seed)
			for range 1 + random.IntN(3) {
				content[random.IntN(len(content))] = byte(random.Uint32())
			}
			checkDamaged(t, folder, content)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, seed := range damageSeeds(f) {
		f.Add(seed)
	}
	folder := filetest.NewFolder(f)
	f.Fuzz(func(t *testing.T, content []byte) { checkDamaged(t, folder, content) })
}

func FuzzDecimal(f *testing.F) {
	for _, size := range []int{1, 5, 8, 9, 13, 16, 17} {
		f.Add(bytes.Repeat([]byte{0xfe}, size))
		f.Add(append([]byte{0}, bytes.Repeat([]byte{0x7f}, size-1)...))
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		want := new(big.Int).SetBytes(stored)
		if len(stored) > 0 && stored[0] >= 0x80 {
			want.Sub(want, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
		}
		if got, fits := decodeDecimal(stored); fits {
			require.Equal(t, want.String(), got.BigInt().String())
		} else {
			require.True(t, len(stored) == 0 || want.BitLen() >= 128)
		}
	})
}

// FuzzPages reaches the decoders of pages, which a damaged footer keeps FuzzOpen from.
func FuzzPages(f *testing.F) {
	seeds, folder := damageSeeds(f), filetest.NewFolder(f)
	f.Add(uint8(0), uint16(30), []byte{0xff, 0xff, 0x03})
	f.Fuzz(func(t *testing.T, seed uint8, at uint16, damage []byte) {
		content := bytes.Clone(seeds[int(seed)%len(seeds)])
		pages := content[:len(content)-trailerSize-int(binary.LittleEndian.Uint32(content[len(content)-trailerSize:]))]
		copy(pages[int(at)%len(pages):], damage)
		checkDamaged(t, folder, content)
	})
}
