package ranker

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTreesSurviveFormatting(t *testing.T) {
	const text = "threshold\t0.850\ntree\t0<0.5 -1.000 2<3 0.250 2.000\ntree\t0.500\n"
	model, err := ParseModel(text)
	require.NoError(t, err)
	assert.Equal(t, text, model.Format(nil))
	assert.InDelta(t, -0.5, model.Trees.Evaluate([]float32{0.4, 0, 9}), 1e-6)
	assert.InDelta(t, 2.5, model.Trees.Evaluate([]float32{0.5, 0, 3}), 1e-6)
	assert.InDelta(t, 0.75, model.Trees.Evaluate([]float32{1}), 1e-6, "an absent input counts as 0")

	for _, malformed := range []string{"tree\t0<0.5 1\n", "tree\t-1<0.5 1 2\n", "tree\tx\n"} {
		_, err := ParseModel(malformed)
		assert.ErrorContains(t, err, "tree 0", malformed)
	}
}
