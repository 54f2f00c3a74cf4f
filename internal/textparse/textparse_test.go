package textparse

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func randomText(random *rand.Rand, pieces []string, maxCount int) string {
	var text strings.Builder
	for range random.IntN(maxCount) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestNumbersAgreeWithExactArithmetic(t *testing.T) {
	random, digits := rand.New(rand.NewPCG(1, 2)), strings.Split("0123456789", "")
	for range 3000 {
		text := fmt.Sprintf("%s1%s.%s5e%d", randomText(random, []string{"-"}, 2), randomText(random, digits, 20), randomText(random, digits, 12), random.IntN(12)-8)
		exact, _ := new(big.Rat).SetString(text)
		n, ok := ParseNumber(text, '.')
		require.True(t, ok, text)
		nearest, _ := exact.Float64()
		require.Equal(t, nearest, n.Float64(), text)
		scale := random.IntN(10)
		expected, _ := new(big.Int).SetString(strings.Replace(exact.FloatString(scale), ".", "", 1), 10)
		actual, _, fits := n.Scaled(scale)
		require.True(t, fits, text)
		cast, ok := ParseDecimal(text, scale)
		require.True(t, ok && cast == actual, text)
		require.Equal(t, expected.String(), actual.BigInt().String(), "%s at scale %d", text, scale)
	}
}

func TestDaysAgreeWithTheCalendar(t *testing.T) {
	for _, year := range []int{1, 4, 100, 1600, 1900, 1969, 1970, 2000, 2023, 2024, 2100, 9999} {
		for month := range 14 {
			for day := range 33 {
				date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
				days, ok := ReadISODate(fmt.Sprintf("%04d-%02d-%02d", year, month, day))
				require.Equal(t, date.Day() == day && int(date.Month()) == month, ok)
				require.True(t, !ok || int64(days) == date.Unix()/(MicrosPerDay/MicrosPerSecond), date)
			}
		}
	}
}

func TestCurrencies(t *testing.T) {
	for text, expected := range map[string]float64{
		"- $220.00": -220, "+ $1,150.00": 1150, "$ -5": -5, "USD 12.50": 12.5, "-12.50 EUR": -12.5, "(GBP 3)": -3,
		"R$ 5": 5, "US$7": 7, "12 zł": 12, "Rs. 1,200": 1200, "EUR9.99": 9.99, "PHP 8.10": 8.1, "500円": 500,
	} {
		assert.Equal(t, expected, ParseFloatOrNaN(text, '.'), text)
	}
	for _, text := range []string{"EUR100", "PHP 8.1", "TOP 10", "USD", "$", "USD $5", "--5", "A5", "12 kg"} {
		assert.False(t, IsNumber(text), text)
	}
}

func TestDateForms(t *testing.T) {
	for _, text := range []string{
		"2024-01-31", "2024/1/31", "31 Jan 2024", "31st January 2024", "Wed, 31 Jan 2024 10:00:00 GMT",
		"Wednesday, January 31, 2024", "Jan. 31st, 2024", "2024年1月31日", "31-JAN-24 1:05 PM",
	} {
		var parsed DateTime
		require.True(t, parsed.Parse(text, &DateFormat{}), text)
		assert.EqualValues(t, CountDays(2024, 1, 31), parsed.Days[DayFirst], text)
	}
}

// FuzzParsers requires that the fast path, the readers of files and the casts agree where they overlap.
func FuzzParsers(f *testing.F) {
	for _, seed := range []string{"-12.50", "USD 1,234.5", "2024-01-31T10:00:00.5+05:30", "Mon, 1st Jan 24", "1e5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if n, ok := ParseNumber(text, '.'); ok {
			expected, _, fits := n.Scaled(2)
			if actual, ok := ParseDecimal(text, 2); ok {
				require.True(t, fits && expected == actual)
			}
			if actual, ok := ParseFloat(text, 64); ok {
				require.Equal(t, ParseFloatOrNaN(text, '.'), actual)
			}
		}
		var lenient DateTime
		if strict, ok := ParseISO(text); lenient.Parse(text, &DateFormat{}) && ok && strict.ZoneName == "" {
			require.Equal(t, strict, Timestamp{
				int64(lenient.Days[YearFirst]), lenient.Micros, lenient.Offset, lenient.HasOffset, "",
			})
		}
	})
}
