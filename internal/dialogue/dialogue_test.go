package dialogue

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCutRetraction(t *testing.T) {
	for question, expected := range map[string]string{
		"never mind":                   "",
		"OK, never mind. By city":      "By city",
		"Scratch that - sales in 2025": "sales in 2025",
		"never mind Oslo":              "never mind Oslo",
		"forget that filter":           "forget that filter",
		"sales, never mind":            "sales, never mind",
	} {
		rest, isRetraction := CutRetraction(question)
		assert.Equal(t, expected, rest)
		assert.Equal(t, expected != question, isRetraction, question)
	}
}
