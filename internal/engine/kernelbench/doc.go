// Package kernelbench times the engine's loops against arrow-go's kernels on the same buffers:
//
//	go test ./internal/engine/kernelbench -bench .
package kernelbench
