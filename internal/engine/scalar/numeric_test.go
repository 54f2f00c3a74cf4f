package scalar

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// generateFloats returns special values, and halves with their neighbours at every magnitude.
func generateFloats(random *rand.Rand) []float64 {
	values := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), math.MaxFloat64, 0x1p52 + 1,
		0x1p53 - 1}
	for range 2000 {
		half := math.Copysign(float64(random.Uint64()>>random.IntN(65))+0.5, random.NormFloat64())
		values = append(values, half, math.Nextafter(half, 0), math.Nextafter(half, 2*half), half*random.Float64())
	}
	return values
}

func requireSameFloat(t *testing.T, expected, actual, input float64) {
	if math.Float64bits(expected) != math.Float64bits(actual) && (!math.IsNaN(expected) || !math.IsNaN(actual)) {
		t.Fatalf("for %v: expected %v, actual %v", input, expected, actual)
	}
}

func TestRoundingAgreesWithPackageMath(t *testing.T) {
	values := generateFloats(rand.New(rand.NewPCG(1, 2)))
	for name, round := range map[string]func(float64) float64{"round": math.Round, "floor": math.Floor,
		"ceil": math.Ceil, "trunc": math.Trunc} {
		for digits := range 1 + 2*vector.Bit(name == "round") {
			args := []vector.Vector{vector.New(sql.TypeOf(sql.Double), values, nil)}
			if digits > 0 {
				args = append(args, vector.Of(sql.TypeOf(sql.BigInt), int64(digits)).Repeat(nil, len(values)))
			}
			actual, err := run(t, name, args...)
			require.NoError(t, err)
			for row, value := range values {
				expected := round(value*math.Pow10(digits)) / math.Pow10(digits)
				if math.IsInf(expected, 0) {
					expected = value
				}
				requireSameFloat(t, expected, vector.Values[float64](actual)[row], value)
			}
		}
	}
}

func TestFloatArithmeticAgreesWithOperators(t *testing.T) {
	x := generateFloats(rand.New(rand.NewPCG(3, 4)))
	y := slices.Concat(x[3:], x[:3])
	for operator, compute := range map[string]func(x, y float64) float64{
		"+": func(x, y float64) float64 { return x + y },
		"-": func(x, y float64) float64 { return x - y },
		"*": func(x, y float64) float64 { return x * y },
	} {
		for _, rowCount := range []int{0, 1, 7, 33, len(x)} {
			double := sql.TypeOf(sql.Double)
			actual, err := run(t, operator, vector.New(double, x[:rowCount], nil),
				vector.New(double, y[:rowCount], nil))
			require.NoError(t, err)
			for row := range rowCount {
				requireSameFloat(t, compute(x[row], y[row]), vector.Values[float64](actual)[row], x[row])
			}
		}
	}
}

// A NaN in the batch makes the cast use 128 bits for every row.
func TestFloatCastAgreesInBothWidths(t *testing.T) {
	values := generateFloats(rand.New(rand.NewPCG(5, 6)))
	for _, to := range []sql.Type{sql.TypeOf(sql.TinyInt), sql.TypeOf(sql.BigInt), sql.DecimalOf(4, 1),
		sql.DecimalOf(30, 2)} {
		bound, err := Env{}.Cast(sql.TypeOf(sql.Double), to, true)
		require.NoError(t, err)
		expected, err := bound.Kernel(nil, []vector.Vector{vector.New(sql.TypeOf(sql.Double), values, nil)})
		require.NoError(t, err)
		for row, value := range values {
			actual, err := bound.Kernel(nil, []vector.Vector{vector.Of(sql.TypeOf(sql.Double), value)})
			require.NoError(t, err)
			require.Equal(t, Format(expected, row), Format(actual, 0), "%v as %s", value, to)
		}
	}
}

func TestCompareAgreesWithComparer(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	floats, intervals := generateFloats(random)[:12], make([]vector.Interval, 12)
	for round := range 200 {
		for i := range intervals {
			months := random.Int32N(3) - 1
			intervals[i] = vector.Interval{Months: months << (round % 32), Days: random.Int32N(3) * 15,
				Micros: (random.Int64N(3) - 1) * 15 * microsPerDay}
		}
		rowCount := 1 + random.IntN(11)
		for _, pool := range []vector.Vector{vector.New(sql.TypeOf(sql.Double), floats, nil),
			vector.New(sql.TypeOf(sql.Interval), intervals, nil)} {
			rows := make([]int32, 2*rowCount)
			for i := range rows {
				rows[i] = random.Int32N(12)
			}
			x, y := pool.Take(nil, rows[:rowCount]), pool.Take(nil, rows[rowCount:])
			for row := range rowCount {
				order := vector.Comparer(nil, x, y)(row, row)
				for op, expected := range map[sql.Op]bool{sql.Eq: order == 0, sql.Ne: order != 0, sql.Lt: order < 0,
					sql.Gt: order > 0} {
					require.Equal(t, expected, vector.Values[bool](Compare(nil, op, x, y))[row], "%s %s %s",
						Format(x, row), op, Format(y, row))
				}
			}
		}
	}
}

func TestMapDaysAgreesWithEachRow(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, span := range []int64{1, 40, 100_000} {
		days, nulls := make([]int64, 200), make([]bool, 200)
		for row := range days {
			if days[row], nulls[row] = random.Int64N(span)-20, row%7 == 0; nulls[row] {
				days[row] = math.MinInt64
			}
		}
		actual, err := mapDays(monthNumber)(nil, []vector.Vector{vector.New(sql.TypeOf(sql.Date), days, nulls)})
		require.NoError(t, err)
		for row, day := range days {
			require.True(t, actual.IsNull(row) == nulls[row] &&
				(nulls[row] || vector.Values[int64](actual)[row] == monthNumber(day)))
		}
	}
}

func TestSquareAgreesWithPackageMath(t *testing.T) {
	random, exponent := rand.New(rand.NewPCG(11, 12)), 2.0
	for range 20_000 {
		base := math.Float64frombits(random.Uint64())
		requireSameFloat(t, math.Pow(base, exponent), raiseToPower(base, exponent), base)
	}
}
