package scalar

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFromBaseAgreesWithStrconv(t *testing.T) {
	texts := []string{"", "0123456789abcde", "FEDCBA987654321", "7fffffffffffffff", "8000000000000000"}
	for char := range 256 {
		texts = append(texts, string([]byte{byte(char), '1'}))
	}
	for _, text := range texts {
		expected, expectedErr := strconv.ParseInt(text, 16, 64)
		actual, err := fromBase(text, 16)
		if assert.Equal(t, expectedErr == nil, err == nil, "%q", text) && err == nil {
			assert.Equal(t, expected, actual, "%q", text)
		}
	}
}
