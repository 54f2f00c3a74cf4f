package window

import "github.com/lakecopilot/lakecopilot/internal/engine/vector"

func forRows[T vector.Element](c call, value func(row, from, to int) T) vector.Vector {
	values := vector.Make[T](c.n)
	for row := range values {
		from, to := c.partitions.bounds(row)
		values[row] = value(row, from, to)
	}
	return vector.New(c.Col.Type, values, nil)
}

func (c call) rank() vector.Vector {
	if c.Name == "row_number" {
		return forRows(c, func(row, from, _ int) int64 { return int64(row - from + 1) })
	}
	peers := c.peers()
	switch c.Name {
	case "dense_rank":
		return forRows(c, func(row, from, _ int) int64 { return int64(peers.of[row] - peers.of[from] + 1) })
	case "rank":
		return forRows(c, func(row, from, _ int) int64 {
			first, _ := peers.bounds(row)
			return int64(first - from + 1)
		})
	case "percent_rank":
		return forRows(c, func(row, from, to int) float64 {
			first, _ := peers.bounds(row)
			return float64(first-from) / float64(max(to-from-1, 1))
		})
	default:
		return forRows(c, func(row, from, to int) float64 {
			_, last := peers.bounds(row)
			return float64(last-from) / float64(to-from)
		})
	}
}

func (c call) ntile() (v vector.Vector, err error) {
	buckets := c.operand(c.Args[0])
	var previousCount, size, larger int64
	v = forRows(c, func(row, from, to int) int64 {
		count := vector.Values[int64](buckets)[row]
		if count < 1 {
			previousCount = count
			if !buckets.IsNull(row) {
				err = invalid("ntile needs at least one bucket")
			}
			return 0
		}
		// The first buckets take one row more than the rest.
		if row == from || count != previousCount {
			previousCount, size, larger = count, int64(to-from)/count, int64(to-from)%count
		}
		offset := int64(row - from)
		if offset < larger*(size+1) {
			return offset/(size+1) + 1
		}
		return (offset-larger)/size + 1
	})
	v.Nulls = buckets.Nulls
	return v, err
}
