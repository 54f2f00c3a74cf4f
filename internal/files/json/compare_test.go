package json

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/files/record"
)

// readMembers validates objects and returns the number of their members. It assigns no value to a column, so it does
// less than a parser.
func readMembers(decoder *jsontext.Decoder) (memberCount int, err error) {
	for err == nil {
		if _, err = decoder.ReadToken(); err != nil { // an opening or a closing brace
			break
		}
		for ; err == nil && decoder.PeekKind() == '"'; memberCount++ {
			if _, err = decoder.ReadValue(); err == nil {
				_, err = decoder.ReadValue()
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return memberCount, err
}

// BenchmarkGeneralPath compares the scanner with jsontext, on lines that are too irregular for indexBlock.
func BenchmarkGeneralPath(b *testing.B) {
	const rowCount = 2000
	for name, formats := range map[string][]string{
		"optional keys": {
			`{"id":%d,"day":"2024-03-%02d","city":"Pune, MH","price":%d.50}`,
			`{"id":%d,"day":"2024-03-%02d","coupon":"WELCOME","city":"Delhi","price":%d.25,"gift":true}`,
		},
		"nested": {`{"id":%d,"buyer":{"since":"2024-03-%02d","city":"Pune"},"lines":[{"sku":"A1","price":%d.50}]}`},
	} {
		var text []byte
		for i := range rowCount {
			text = append(fmt.Appendf(text, formats[i%len(formats)], i, 1+i%28, i%9999), '\n')
		}
		b.Run(name+"/lakecopilot", func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			block := record.Block{Text: string(text)}
			for b.Loop() {
				actual, err := record.WithBatch(linesParser{}, block, record.Request{},
					func(batch *record.Batch) (int, error) { return len(batch.Lines), batch.FirstError() })
				require.NoError(b, err)
				require.Equal(b, rowCount, actual)
			}
		})
		b.Run(name+"/jsontext", func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			var decoder jsontext.Decoder
			for b.Loop() {
				decoder.Reset(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
				memberCount, err := readMembers(&decoder)
				require.NoError(b, err)
				require.GreaterOrEqual(b, memberCount, 3*rowCount)
			}
		})
	}
}
