// Package hive reads the columns that directories named key=value give to the files below them.
package hive

import (
	"fmt"
	"math/big"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"
)

// A partitionColumn is a key in the names of folders, with its value for each file whose path gives one.
type partitionColumn struct {
	name   string
	values map[int]string
}

// Partitions are the partition columns of a list of files.
type Partitions []partitionColumn

// FindPartitions parses the paths of files that lie at any depth under dir.
func FindPartitions(dir string, names []string) Partitions {
	var columns Partitions
	for file, name := range names {
		for segment := range strings.SplitSeq(path.Dir(strings.TrimPrefix(name, dir+"/")), "/") {
			key, value, ok := strings.Cut(segment, "=")
			if !ok || key == "" {
				continue
			}
			key = unescape(key)
			at := slices.IndexFunc(columns, func(c partitionColumn) bool { return strings.EqualFold(c.name, key) })
			if at < 0 {
				at, columns = len(columns), append(columns, partitionColumn{key, map[int]string{}})
			}
			if value != "__HIVE_DEFAULT_PARTITION__" && value != "NULL" { // the second is DuckDB's
				columns[at].values[file] = unescape(value)
			}
		}
	}
	return columns
}

// unescape decodes %XX. A name in which % starts no escape was not escaped.
func unescape(name string) string {
	if decoded, err := url.PathUnescape(name); err == nil {
		return decoded
	}
	return name
}

// AddColumns appends the partition columns that the files do not hold themselves.
func (columns Partitions) AddColumns(fields []arrow.Field) []arrow.Field {
	for _, column := range columns {
		if findField(fields, column.name) < 0 {
			fields = append(fields, arrow.Field{Name: column.name, Type: column.inferType(), Nullable: true})
		}
	}
	return fields
}

// partitionTypes lists the spellings that are not text. A number with leading zeros is text.
var partitionTypes = []struct {
	spelling *regexp.Regexp
	dataType arrow.DataType
}{
	{regexp.MustCompile(`^(0|-?[1-9]\d*)$`), arrow.PrimitiveTypes.Int64},
	{regexp.MustCompile(`^(true|false)$`), arrow.FixedWidthTypes.Boolean},
	{regexp.MustCompile(`^\d{4}-\d\d-\d\d$`), arrow.FixedWidthTypes.Date32},
	{regexp.MustCompile(`^\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d+)?)?$`),
		&arrow.TimestampType{Unit: arrow.Microsecond}},
}

func (c partitionColumn) inferType() arrow.DataType {
	for _, candidate := range partitionTypes {
		fits := len(c.values) > 0
		for _, value := range c.values {
			if fits = fits && candidate.spelling.MatchString(value); fits {
				_, err := parsePartition(candidate.dataType, value)
				fits = err == nil
			}
		}
		if fits {
			return candidate.dataType
		}
	}
	return arrow.BinaryTypes.String
}

// parsePartition reads an integer in base ten. To arrow-go, 010 is octal.
func parsePartition(t arrow.DataType, text string) (scalar.Scalar, error) {
	if arrow.IsInteger(t.ID()) {
		n, ok := new(big.Int).SetString(text, 10)
		if !ok {
			return nil, strconv.ErrSyntax
		}
		text = n.String()
	}
	return scalar.ParseScalar(t, text)
}

// GetConstants returns, by index in schema, the values that the path of the file at fileIndex gives to the columns
// for which isStored is false.
func (columns Partitions) GetConstants(
	fileIndex int, schema *arrow.Schema, isStored func(column string) bool,
) (map[int]scalar.Scalar, error) {
	constants, fields := make(map[int]scalar.Scalar), schema.Fields()
	for _, column := range columns {
		text, ok := column.values[fileIndex]
		if !ok || isStored(column.name) {
			continue
		}
		at := findField(fields, column.name)
		value, err := parsePartition(fields[at].Type, text)
		if err != nil {
			return nil, fmt.Errorf("its directory's value for %q is not a %s, as in the other files",
				column.name, fields[at].Type)
		}
		constants[at] = value
	}
	return constants, nil
}

func findField(fields []arrow.Field, name string) int {
	return slices.IndexFunc(fields, func(field arrow.Field) bool { return strings.EqualFold(field.Name, name) })
}
