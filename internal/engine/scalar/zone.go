package scalar

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that zones work on systems that have no zone files

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

// zones holds each *time.Location that has been found, by its name in lower case.
var zones sync.Map

// findZone returns the IANA time zone with a name, such as Europe/Berlin.
func findZone(name string) (*time.Location, bool) {
	key := strings.ToLower(name)
	if key == "utc" || key == "gmt" {
		return time.UTC, true
	}
	if zone, ok := zones.Load(key); ok {
		return zone.(*time.Location), true
	}
	if name == "" || strings.HasPrefix(key, "local") || strings.Contains(name, ".") || strings.Contains(name, "//") {
		return nil, false // The machine's own zone is not the query's business.
	}
	for _, spelling := range []string{name, string(appendCapitalized(nil, name)), strings.ToUpper(name)} {
		if zone, err := time.LoadLocation(spelling); err == nil {
			zones.Store(key, zone)
			return zone, true
		}
	}
	return nil, false
}

func offsetAt(instant int64, zone *time.Location) int64 {
	_, seconds := time.UnixMicro(instant).In(zone).Zone()
	return int64(seconds) * microsPerSecond
}

func instantToLocal(instant int64, zone *time.Location) (int64, bool) {
	return addScaled(instant, offsetAt(instant, zone), 1)
}

// localToInstant takes the later instant of a local time that occurs twice, and reads one that
// the clocks skipped by the offset before the change.
func localToInstant(local int64, zone *time.Location) (int64, bool) {
	offset := offsetAt(local+microsPerDay, zone)
	if offsetAt(local-offset, zone) != offset {
		offset = offsetAt(local-microsPerDay, zone)
	}
	return addScaled(local, -offset, 1)
}

func bindTimezone(c call) (Bound, error) {
	from, to, convert := sql.Timestamp, sql.TimestampTZ, localToInstant
	if c.args[1].Type.Kind == sql.TimestampTZ {
		from, to, convert = to, from, instantToLocal
	}
	return takes(sql.Varchar, from).tries(to, func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		zoneOf := remembering(func(name string) (*time.Location, error) {
			if zone, ok := findZone(name); ok {
				return zone, nil
			}
			return nil, newUnknownZoneError(name)
		})
		return try2(func(name string, micros int64) (int64, error) {
			zone, err := zoneOf(name)
			if err != nil {
				return 0, err
			}
			return inTimeRange(convert(micros, zone))
		})(a, args)
	})(c)
}
