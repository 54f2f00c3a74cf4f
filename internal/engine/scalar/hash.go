package scalar

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
)

var hashBinders = map[string]binder{
	"hash": func(c call) (Bound, error) {
		return Bound{Params: c.types(), Result: sql.TypeOf(sql.BigInt), Kernel: hashRows, Total: true}, nil
	},
	"md5": digest(func(b, data []byte) []byte {
		sum := md5.Sum(data)
		return hex.AppendEncode(b, sum[:])
	}),
	"sha256": digest(func(b, data []byte) []byte {
		sum := sha256.Sum256(data)
		return hex.AppendEncode(b, sum[:])
	}),
}

func digest(appendHexSum func(b, data []byte) []byte) binder {
	kernel := func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		texts := vector.Values[string](args[0])
		var scratch []byte
		return buildTexts(a, len(texts), args[0].Nulls, func(b []byte, i int) ([]byte, error) {
			scratch = append(scratch[:0], texts[i]...)
			return appendHexSum(b, scratch), nil
		})
	}
	return overloads(oneText.gives(sql.Varchar, kernel), takes(sql.Blob).gives(sql.Varchar, kernel))
}

// hashRows gives the XXH64 of each row's values as text, each followed by its length, which is -1
// for NULL. Users store these hashes, so the recipe must never change.
func hashRows(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
	var b []byte
	return eachRow(a, args[0].Len(), nil, func(i int) (int64, error) {
		b = b[:0]
		for _, arg := range args {
			start, length := len(b), -1
			if !arg.IsNull(i) {
				b = appendCanonical(b, arg, i)
				length = len(b) - start
			}
			b = binary.LittleEndian.AppendUint64(b, uint64(length))
		}
		return int64(xxhash.Sum64(b)), nil
	})
}

// appendCanonical spells a number without zeros that end its fraction, so that it hashes alike
// when its column is widened.
func appendCanonical(b []byte, v vector.Vector, row int) []byte {
	if isFloat(v.Type) {
		return strconv.AppendFloat(b, vector.Values[float64](v)[row]+0, 'f', -1, 64) // Adding 0 turns -0 into 0.
	}
	if v.Type.Scale > 0 {
		v.Type.Precision = sql.MaxPrecision + 1 // Leaves room for a 0 before the point.
		return bytes.TrimSuffix(bytes.TrimRight(utc.appendValue(b, v, row), "0"), []byte("."))
	}
	return utc.appendValue(b, v, row)
}
