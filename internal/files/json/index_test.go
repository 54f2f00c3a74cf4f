package json

import (
	stdjson "encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/files/record"
)

// checkIndex requires that lines that are indexed give what scanning them gives.
func checkIndex(t *testing.T, text string) (isIndexed bool) {
	var quick, slow record.Batch
	if !utf8.ValidString(text) || !indexBlock(record.Block{Text: text}, &quick) {
		return false
	}
	// an indexed block ends in a line feed
	require.NoError(t, linesParser{}.Parse(record.Block{Text: text + " "}, record.Request{}, &slow))
	require.Empty(t, slow.Malformed, text)
	require.Equal(t, slow.Lines, quick.Lines, text)
	require.Len(t, quick.Columns, len(slow.Columns), text)
	for i, c := range slow.Columns {
		expected := slow.DenseCells(i)
		for row := range expected {
			expected[row].Line = int32(row)
		}
		require.Equal(t, c.Name, quick.Columns[i].Name, text)
		require.Equal(t, expected, quick.DenseCells(i), text)
	}
	return true
}

func TestIndexAgreesWithScanner(t *testing.T) {
	random, indexedCount := rand.New(rand.NewPCG(13, 14)), 0
	values := strings.Fields(`0 7 12.50 0.5 -3 1e9 123456789.25 NaN null true "" "a,b" "é" "\u00e9\n" "\\" "NULL"`)
	for range 20000 {
		var text []byte
		end := []string{"}\n", "}\r\n"}[random.IntN(2)]
		for range 3 {
			text = fmt.Appendf(text, `{"k":%s, "a rather long key": %s%s`, values[random.IntN(len(values))], values[random.IntN(len(values))], end)
		}
		const damage = "\"\\,:{}[ \t\r\n0.u-"
		for range random.IntN(3) {
			text[random.IntN(len(text))] = damage[random.IntN(len(damage))]
		}
		if checkIndex(t, string(text)) {
			indexedCount++
		}
	}
	require.Greater(t, indexedCount, 5000)
}

func FuzzScanner(f *testing.F) {
	f.Add(`{"a": [1, {"b": "\u00e9"}], "c": -1.5e3}`)
	f.Add(`{"a":1.5,"b":"x\n"}` + "\n" + `{"a":null,"b":true}` + "\n")
	f.Fuzz(func(t *testing.T, content string) {
		checkIndex(t, content)
		s := scanner{text: content}
		if _, ok := s.value(0, nil); !s.tooDeep && !strings.Contains(content, "NaN") && !strings.Contains(content, "Infinity") {
			require.Equal(t, stdjson.Valid([]byte(content)), ok && s.atEnd())
			objects := newObjectSplitter(record.Request{}, new(record.Batch))
			for range 2 { // the second time, it knows the keys
				s = scanner{text: content}
				_, ok := objects.addRecord(&s, 0)
				require.Equal(t, stdjson.Valid([]byte(content)), ok && s.atEnd())
			}
		}
	})
}
