package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/lakecopilot/lakecopilot/lakehouse"
)

// LimitRuntime applies the budget to the whole process.
func (m Memory) LimitRuntime() { lakehouse.LimitProcessMemory(int64(m)) }

// paceCollector sets how much the heap may grow between collections: as much as is live, but at least 16 MiB, and past
// 256 MiB only a quarter of what is live. Go's default collects a small lake every few queries, and doubles the memory
// of a large cache, which has few pointers to scan. GOGC and a memory limit take precedence.
func paceCollector() {
	const goMinHeap, minGrowth, largeGrowth = 4 << 20, 16 << 20, 256 << 20
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	size := max(live[0].Value.Uint64(), goMinHeap)
	debug.SetGCPercent(int(100 * max(minGrowth, min(size, largeGrowth), size/4) / size))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{}) // runs after the next collection
}
