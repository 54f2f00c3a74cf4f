package delta

import (
	"fmt"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"
)

// InZone sets the time zone in which the table's writer spelled partition timestamps that have no
// offset. Call it before any other method. Nil leaves the zone unknown.
//
// The protocol takes such a value to be in the writer's zone, which the table does not record.
// Other writers use UTC, but Spark uses its session's zone, so without this setting the column
// cannot be read from a file that Spark wrote.
func (t *Table) InZone(zone *time.Location) *Table {
	t.zone = zone
	return t
}

// placeInZone moves the partition instants that lack an offset into the table's zone, or else notes them.
func (f *dataFile) placeInZone() {
	l, zone := f.snapshot.layout, f.snapshot.table.zone
	for column, value := range f.constants {
		if zoneSuffix(value.DataType()) == "" {
			continue
		}
		text := strings.Replace(partitionText(f.entry, l.storedName(l.columns[column])), "T", " ", 1)
		local, err := time.Parse(time.DateTime, text)
		switch {
		case err != nil: // it has an offset, or is NULL
		case zone == nil:
			f.unzoned = append(f.unzoned, column)
		default:
			instant := time.Date(local.Year(), local.Month(), local.Day(), local.Hour(), local.Minute(), local.Second(), local.Nanosecond(), zone)
			f.constants[column] = scalar.NewTimestampScalar(arrow.Timestamp(instant.UnixMicro()), value.DataType())
		}
	}
}

func newUnknownZoneError(column string) error {
	return fmt.Errorf("the partition column %q holds local times of the Spark session that wrote it, whose zone the "+
		"table does not record; give the table the file setting timezone, such as UTC, "+
		"which is the default on Databricks",
		column)
}
