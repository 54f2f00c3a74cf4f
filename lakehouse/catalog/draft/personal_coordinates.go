package draft

import (
	"math"
	"slices"
)

const (
	maxLatitude, maxLongitude = 90, 180
	// minCoordinateMagnitude sets coordinates apart from ratios, probabilities and standardised scores.
	minCoordinateMagnitude = 4
	// maxLocalSpan is the extent of a region in degrees.
	maxLocalSpan = 3
)

// isGazetteer reports whether t names its rows, and not after people.
func (t *table) isGazetteer() bool {
	return t.label != nil && !t.isPeople() && t.label.findPersonalValues() == "" && !t.label.words.has(people...)
}

// holdsCoordinates reports whether c and an adjacent column hold positions in degrees that may be those of people.
func (c *column) holdsCoordinates() bool {
	t := c.table
	if !c.mayHoldDegrees() || isPublic(t.subject, c.words) {
		return false
	}
	adjacent := t.columns[max(c.index-1, 0):min(c.index+2, len(t.columns))]
	return slices.ContainsFunc(adjacent, func(other *column) bool {
		return other != c && other.mayHoldDegrees() && areCoordinates(c, other)
	}) && !t.isGazetteer()
}

// mayHoldDegrees ignores the values with few decimals, such as a 0 or -999 for a missing position.
func (c *column) mayHoldDegrees() bool {
	return c.precise.Count > 0 && 3*c.precise.Count >= c.filled && c.precise.getMagnitude() <= maxLongitude
}

func areCoordinates(a, b *column) bool {
	x, y := a.precise, b.precise
	if x.getMagnitude() < y.getMagnitude() {
		x, y = y, x
	}
	if y.getMagnitude() > maxLatitude || x.getMagnitude() < minCoordinateMagnitude {
		return false
	}
	if hasAxisNames(a, b) {
		isWorldwide := x.getMagnitude() > maxLatitude && x.Min < 0 && y.getMagnitude() < 0.7*x.getMagnitude()
		return isWorldwide || x.isOffCentre() || y.isOffCentre()
	}
	// Other names need a pair of narrow, disjoint ranges, which two prices or two measurements seldom have.
	isLocal := x.Max-x.Min <= maxLocalSpan && y.Max-y.Min <= maxLocalSpan && (x.Min > y.Max || y.Min > x.Max)
	return isLocal && x.isOffCentre() && !a.isMeasureName() && !b.isMeasureName()
}

// hasAxisNames reports whether the names of a and b differ only in x and y, or in north and east, and no column is a
// third axis like them.
func hasAxisNames(a, b *column) bool {
	axes := []string{"x", "y", "z", "north", "east"}
	stem := a.words.removeWords(axes)
	isAxis := func(c *column) bool { return c.words.has(axes...) && c.words.removeWords(axes) == stem }
	return isAxis(a) && isAxis(b) && !a.table.hasColumn(func(c *column) bool {
		return isAxis(c) && c.words.has("z") && c.mayHoldDegrees()
	})
}

func (s Summary) getMagnitude() float64 { return max(math.Abs(s.Min), math.Abs(s.Max)) }

// isOffCentre reports whether the values are further from 0 than half of their range.
func (s Summary) isOffCentre() bool { return max(s.Min, -s.Max) > (s.Max-s.Min)/2 }
