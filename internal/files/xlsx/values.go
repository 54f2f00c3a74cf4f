package xlsx

import (
	"archive/zip"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// readStyles returns the kind of the numbers that have each cell style. part may be nil.
func readStyles(part *zip.File) (kinds []cellKind, err error) {
	if part == nil {
		return nil, nil
	}
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		CustomFormats []numberFormat `xml:"numFmts>numFmt"`
		CellStyles    []numberFormat `xml:"cellXfs>xf"`
	}
	if err := decodePart(part, &styles); err != nil {
		return nil, err
	}
	customKinds := map[int]cellKind{}
	for _, format := range styles.CustomFormats {
		customKinds[format.ID] = classifyFormat(format.Code)
	}
	for _, style := range styles.CellStyles {
		kind, isCustom := customKinds[style.ID]
		if !isCustom {
			kind = classifyBuiltInFormat(style.ID)
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

// classifyBuiltInFormat knows the formats of ECMA-376 Part 1, 18.8.30, with those of East Asian and Thai locales.
func classifyBuiltInFormat(id int) cellKind {
	switch {
	case id == 46 || id == 79:
		return durationCell
	case id >= 18 && id <= 21, id == 32 || id == 33 || id == 45 || id == 47, id >= 75 && id <= 80 && id != 77:
		return timeCell
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
		return dateCell
	}
	return numberCell
}

// formatLiterals matches the parts of a number format that stand for themselves, and colours and locales.
var formatLiterals = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^]]*]|general|am/pm`)
})

func classifyFormat(format string) cellKind {
	const maxPaddedWidth = 15
	format = strings.ToLower(format)
	isElapsed := strings.Contains(format, "[h") || strings.Contains(format, "[m]") || strings.Contains(format, "[mm]")
	switch fields := formatLiterals().ReplaceAllString(format, ""); {
	case isElapsed:
		return durationCell
	case strings.ContainsAny(fields, "yd") || strings.Contains(fields, "m") && !strings.ContainsAny(fields, "hs0#"):
		return dateCell
	case strings.ContainsAny(fields, "hs") && !strings.Contains(fields, "#"):
		return timeCell
	case len(format) > 1 && len(format) <= maxPaddedWidth && strings.Trim(format, "0") == "":
		return paddedCell + cellKind(len(format))
	}
	return numberCell
}

// A valueFormatter turns raw cell values into text that the CSV reader types as the workbook does.
type valueFormatter struct {
	isDate1904      bool
	hasDecimalComma bool
	sharedStrings   *stringList
}

func (f valueFormatter) formatCell(raw string, kind cellKind) (string, error) {
	if raw = strings.TrimSpace(raw); kind == sharedTextCell {
		index, err := strconv.Atoi(raw)
		if count := len(f.sharedStrings.ends); err != nil || index < 0 || index >= count {
			return "", fmt.Errorf("the cell refers to none of the %d shared strings", count)
		}
		raw, kind = f.sharedStrings.getString(index), textCell
	}
	return f.formatValue(raw, kind), nil
}

func (f valueFormatter) formatValue(raw string, kind cellKind) string {
	const maxDateSerial, significantDigits = 2958466, 15 // the year 10000, and the precision that Excel shows
	if kind == textCell {
		return strings.TrimSpace(unescapeText(raw))
	}
	number, err := strconv.ParseFloat(raw, 64)
	switch {
	case err != nil:
		return raw
	case kind == booleanCell:
		return strconv.FormatBool(number != 0)
	case (kind == dateCell || kind == timeCell || kind == durationCell) && number >= 0 && number < maxDateSerial:
		return f.formatSerial(number, kind)
	case kind > paddedCell && number >= 0 && number < 1e15 && number == math.Trunc(number):
		return fmt.Sprintf("%0*d", int(kind-paddedCell), int64(number))
	case !strings.ContainsAny(raw, ".eE"):
		return raw
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'e', significantDigits-1, 64), 64)
	notation := byte('f')
	if magnitude := math.Abs(rounded); magnitude >= 1e21 || magnitude < 1e-21 && magnitude != 0 {
		notation = 'e'
	}
	text := strconv.FormatFloat(rounded, notation, -1, 64)
	if f.hasDecimalComma {
		return strings.Replace(text, ".", ",", 1)
	}
	return text
}

// formatSerial converts days since the workbook's epoch, to the millisecond.
func (f valueFormatter) formatSerial(serial float64, kind cellKind) string {
	const millisPerDay, phantomLeapDay = 86_400_000, 60 // Excel counts a 29 February 1900
	millis := int64(math.Round(serial * millisPerDay))
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if f.isDate1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if serial < phantomLeapDay {
		epoch = epoch.AddDate(0, 0, 1)
	}
	switch t := time.UnixMilli(epoch.UnixMilli() + millis).UTC(); {
	case kind == durationCell:
		return fmt.Sprintf("%02d", millis/(millisPerDay/24)) + t.Format(":04:05.999")
	case kind == timeCell && millis < millisPerDay:
		return t.Format("15:04:05.999")
	case millis%millisPerDay == 0:
		return t.Format(time.DateOnly)
	default:
		return t.Format("2006-01-02 15:04:05.999")
	}
}
