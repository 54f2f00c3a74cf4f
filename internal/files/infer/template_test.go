package infer

import (
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/files/record"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/textparse"
)

// checkShortcuts requires that a column's profile is the same with and without the values that were passed over.
func checkShortcuts(t *testing.T, values []string) {
	s := &Options{DateOrders: textparse.AllOrders}
	cells, slow := make([]record.Cell, len(values)), newProfile("v", sql.Type{})
	for i, text := range values {
		if cells[i] = (record.Cell{Text: text, Line: int32(i), Kind: record.TextCell}); !slow.isFinal() {
			slow.observe(cells[i], int64(1+i), s)
		}
		if digits, scale, ok := textparse.ParsePlain(text, '.'); ok {
			n, ok := textparse.ParseNumber(text, '.')
			expected, _, _ := n.Scaled(scale)
			require.True(t, ok && n.Scale() == scale && int64(expected.LowBits()) == digits, text)
		}
	}
	quick := newProfile("v", sql.Type{})
	(&observer{Profile: quick, Options: s, firstLine: 1}).addCells(cells)
	for _, p := range []*Profile{slow, quick} { // clear what no longer counts
		for mark := range marks {
			r := &p.numbers.under[mark]
			if r.significant = max(r.significant, maxDoubleDigits); r.mismatch != 0 {
				r.fractional = false
			}
		}
		if bits.OnesCount8(uint8(p.dates.possibleOrders())) < 2 {
			p.dates.ambiguous, p.dates.undotted = [textparse.AllOrders + 1]firstLine{}, false
		}
		for order := range p.dates.shortYears {
			if p.dates.mismatch[order] != 0 {
				p.dates.shortYears[order] = yearSet{}
			}
		}
	}
	slow.values = quick.values
	require.Equal(t, slow, quick, values)
}

func TestPassingOverValuesChangesNoProfile(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	patterns := strings.Split("#|###|-##|#.#|#.###|##,###|#.###,#|$#.##|-$##|€##|(##)|##%|<#|#e##|+#######|0.##################|"+
		"###################|20##-0#-1#|20##-##-##|20##-0#-2# "+
		"1#:#0:0#|20##-0#-2#T1#:0#:0#Z|20##-0#-2#T1#:0#+0#:30|0#:1#:##|2#/0#/20##|#/2#/1#|2#/0#/##|1##.1##.1##.2##|"+
		"USD #.##|##.##.2000 #:0# PM|#.#|#,#|.#|true|FALSE|NA", "|")
	for range 5000 {
		pair := [2]string{patterns[random.IntN(len(patterns))], patterns[random.IntN(len(patterns))]}
		values := make([]string, 12)
		for i := range values {
			values[i] = strings.Map(func(r rune) rune {
				if r == '#' {
					return rune("000159"[random.IntN(6)])
				}
				return r
			}, pair[random.IntN(5)/4])
		}
		checkShortcuts(t, values)
	}
}

func FuzzValues(f *testing.F) {
	f.Add("1.50|2.05|-0.5|1,234.5|12e3")
	f.Add("2024-02-29|2024-01-31T10:00:00+05:30|31/1/24 1:00 PM|Jan 5, 2024")
	f.Fuzz(func(t *testing.T, values string) { checkShortcuts(t, strings.Split(values, "|")) })
}
