package sqltest

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
)

// ComputeDigest returns the dimensions of r and a hash of its values. Unless isOrdered, the hash does not depend on the
// order of the rows.
func (r Rows) ComputeDigest(isOrdered bool) string {
	var (
		sum     uint64
		encoded []byte
	)
	for rowIndex, row := range r.Cells {
		if encoded = encoded[:0]; isOrdered {
			encoded = binary.AppendUvarint(encoded, uint64(rowIndex))
		}
		for column, cell := range row {
			if tolerances[r.Types[column]] != 0 && cell != "NULL" {
				cell = roundFloat(cell)
			}
			encoded = append(binary.AppendUvarint(encoded, uint64(len(cell))), cell...)
		}
		hash := sha256.Sum256(encoded)
		sum += binary.BigEndian.Uint64(hash[:])
	}
	return fmt.Sprintf("%dx%d %012x", len(r.Cells), len(r.Types), sum>>16)
}

// roundFloat maps nearly equal numbers to the same text. The irrational offset and factor move zero and short decimal
// fractions away from the rounding boundaries, where an error in the last bit would change the text.
func roundFloat(text string) string {
	return strconv.FormatFloat((parseFloat(text)+math.Sqrt2)/math.Pi, 'e', 7, 64)
}
