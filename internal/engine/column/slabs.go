package column

import (
	"sync"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
)

// A slabAllocator cuts the buffers of one large column from slabs that are backed by huge pages, which saves a page
// fault for each 4 KiB. Goroutines may share it. The zero value allocates each buffer separately.
type slabAllocator struct {
	mu           sync.Mutex
	expectedSize int64 // of the buffers still to be allocated, in bytes
	free         []byte
}

const (
	minSlabSize = 4 << 20
	maxSlabSize = 16 << 20
)

// allocate returns a buffer that is aligned to 8 bytes.
func (s *slabAllocator) allocate(size int) []byte {
	alignedSize := (size + 7) &^ 7
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expectedSize -= int64(alignedSize)
	if alignedSize > len(s.free) {
		// Half of the estimate, so that a wrong one leaves little of the last slab unused.
		slabSize := int(min(s.expectedSize/2, maxSlabSize))
		if slabSize < minSlabSize || alignedSize > slabSize/4 {
			return vector.Make[byte](alignedSize)[:size]
		}
		s.free = vector.Make[byte](slabSize)
	}
	buffer := s.free[:size:size]
	s.free = s.free[alignedSize:]
	return buffer
}
