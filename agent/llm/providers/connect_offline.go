//go:build offline

package providers

import "github.com/lakecopilot/lakecopilot/agent/llm"

// connect is nil in a build that can reach no provider.
var connect func(choice) (llm.Model, error)
