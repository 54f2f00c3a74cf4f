package endpoint_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lakecopilot/lakecopilot/agent/llm/internal/endpoint"
)

func TestAKeyLeavesThisMachineOnlyOverHTTPS(t *testing.T) {
	for _, address := range []string{"https://models.example/v1", "http://localhost:1", "http://127.0.0.1:1", "http://[::1]:1"} {
		assert.NoError(t, endpoint.Check(address, "key", "model"), address)
	}
	assert.ErrorContains(t, endpoint.Check("http://models.example/v1", "key", "model"), "only over https://")
	assert.NoError(t, endpoint.Check("http://models.example/v1", "", "model"))
}
