package delta

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/scalar"
)

var timeLayouts = []string{
	time.DateTime, time.DateTime + "Z07:00", time.DateOnly, time.DateTime + "Z07", time.DateTime + "Z0700",
	"2006-01-02 15:04", "2006-01-02 15:04Z07:00",
}

// ParseTime reads an ISO 8601 date or timestamp. One without an offset is taken as UTC.
func ParseTime(text string) (time.Time, error) {
	text = strings.Replace(text, "T", " ", 1)
	for _, layout := range timeLayouts {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, errors.New("not a timestamp")
}

// parseValue reads a partition value or a statistic.
func parseValue(text string, t arrow.DataType) (scalar.Scalar, error) {
	switch t := t.(type) {
	case *arrow.Int8Type, *arrow.Int16Type, *arrow.Int32Type, *arrow.Int64Type:
		value, err := strconv.ParseInt(text, 10, t.(arrow.FixedWidthDataType).BitWidth())
		if err != nil {
			return nil, err
		}
		return scalar.MakeIntegerScalar(value, t.(arrow.FixedWidthDataType).BitWidth())
	case *arrow.Decimal128Type:
		return parseDecimal(text, t)
	case *arrow.Date32Type:
		day, err := time.Parse(time.DateOnly, text)
		return scalar.NewDate32Scalar(arrow.Date32FromTime(day)), err
	case *arrow.TimestampType:
		moment, err := ParseTime(text)
		return scalar.NewTimestampScalar(arrow.Timestamp(moment.UnixMicro()), t), err
	}
	return scalar.ParseScalar(t, text)
}

// parseDecimal rounds to the type's scale, as some writers pass statistics through a float.
func parseDecimal(text string, t *arrow.Decimal128Type) (scalar.Scalar, error) {
	const longest = 100
	rough, err := strconv.ParseFloat(text, 64)
	if err != nil || len(text) > longest || math.IsInf(rough, 0) || math.IsNaN(rough) {
		return nil, errors.New("not a number")
	}
	exact := new(big.Rat)
	if rough != 0 {
		exact.SetString(text)
	}
	digits, _ := new(big.Int).SetString(strings.Replace(exact.FloatString(int(t.Scale)), ".", "", 1), 10)
	if digits.BitLen() > 127 || !decimal128.FromBigInt(digits).FitsInPrecision(t.Precision) {
		return nil, errors.New("too many digits")
	}
	return scalar.NewDecimal128Scalar(decimal128.FromBigInt(digits), t), nil
}

// formatValue spells a value that is not NULL, with timestamps in the given layout.
func formatValue(value scalar.Scalar, timeLayout string) (string, error) {
	switch value := value.(type) {
	case *scalar.Decimal128:
		scale := int64(value.Type.(*arrow.Decimal128Type).Scale)
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(scale), nil)
		return new(big.Rat).SetFrac(value.Value.BigInt(), unit).FloatString(int(scale)), nil
	case *scalar.Float32:
		return formatFloat(float64(value.Value), 32), nil
	case *scalar.Float64:
		return formatFloat(value.Value, 64), nil
	case *scalar.Date32:
		return formatTime(value.Value.ToTime(), time.DateOnly)
	case *scalar.Timestamp:
		return formatTime(time.UnixMicro(int64(value.Value)).UTC(), timeLayout)
	case scalar.BinaryScalar:
		return string(value.Data()), nil
	}
	return value.String(), nil
}

func formatFloat(value float64, bits int) string {
	return strings.NewReplacer("+Inf", "Infinity", "-Inf", "-Infinity").Replace(strconv.FormatFloat(value, 'g', -1, bits))
}

func formatTime(moment time.Time, layout string) (string, error) {
	if moment.Year() < 1 || moment.Year() > 9999 {
		return "", fmt.Errorf("the year %d is out of range", moment.Year())
	}
	return moment.Format(layout), nil
}

func zoneSuffix(t arrow.DataType) string {
	if timestamp, ok := t.(*arrow.TimestampType); ok && timestamp.TimeZone != "" {
		return "Z"
	}
	return ""
}
