package parquet

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// uniqueSample is the number of values after which texts that have not yet repeated are taken for keys.
const uniqueSample = 512

var codedText = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.String}

func isCoded(values *arrow.Chunked) bool { return values.DataType() == arrow.DataType(codedText) }

// withDictionary gives texts that repeat a dictionary, so that the library hashes and compares each
// distinct one only once. It returns any other values as they are.
func withDictionary(values *arrow.Chunked) *arrow.Chunked {
	if values.DataType().ID() != arrow.STRING || values.NullN() == values.Len() {
		return values
	}
	d := dictionary{entries: array.NewStringBuilder(memory.NewGoAllocator()), codes: map[string]int32{}}
	codes, seen := array.NewInt32Builder(memory.NewGoAllocator()), 0
	codes.Reserve(values.Len())
	for _, chunk := range values.Chunks() {
		texts := chunk.(*array.String)
		for i := range texts.Len() {
			if texts.IsNull(i) {
				codes.UnsafeAppendBoolToBitmap(false)
				continue
			}
			codes.UnsafeAppend(d.code(texts.Value(i)))
			if seen++; d.size >= maxDictionarySize || seen == uniqueSample && len(d.codes) == seen {
				return values
			}
		}
	}
	return arrow.NewChunked(codedText, []arrow.Array{array.NewDictionaryArray(codedText, codes.NewArray(), d.entries.NewArray())})
}

// A dictionary numbers distinct texts from 0.
type dictionary struct {
	entries *array.StringBuilder
	size    int // of the entries in a page
	codes   map[string]int32
	// recent goes by a text's length and ends, which tell a few distinct values apart without a hash.
	recent [256]struct {
		text string
		code int32
	}
}

func (d *dictionary) code(text string) int32 {
	if text == "" {
		return d.lookUp(text)
	}
	recent := &d.recent[byte(len(text))*61+text[0]*17+text[len(text)-1]]
	if recent.text != text {
		recent.text, recent.code = text, d.lookUp(text)
	}
	return recent.code
}

func (d *dictionary) lookUp(text string) int32 {
	code, known := d.codes[text]
	if !known {
		code = int32(len(d.codes))
		d.codes[text], d.size = code, d.size+4+len(text)
		d.entries.Append(text)
	}
	return code
}
