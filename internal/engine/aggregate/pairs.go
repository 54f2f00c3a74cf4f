package aggregate

import (
	"context"
	"slices"

	"github.com/lakecopilot/lakecopilot/internal/engine/order"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// codePairs counts the distinct codes of each group, for where a bitmap for each group would be too large. It buffers
// pairs of group and code, and removes duplicates by a counting sort on the group and one bitmap that all groups reuse.
type codePairs struct {
	null       int32
	groupCount int
	runs       []order.Run[int32]
	pairCount  int
	// maxPairCount is the size at which duplicates are next removed.
	maxPairCount int
}

// minBufferedPairs is the least maxPairCount.
const minBufferedPairs = 1 << 16

// NewCodePairs returns a state for codes below null, which is not counted.
func NewCodePairs(null int) CodeCounter {
	return &codePairs{null: int32(null), maxPairCount: minBufferedPairs}
}

func (s *codePairs) Grow(groups int) { s.groupCount = max(s.groupCount, groups) }

// Bytes counts what Finish will need, too.
func (s *codePairs) Bytes() int64 {
	return int64(12*s.pairCount + keptBatchBytes*len(s.runs) + 16*s.groupCount + int(s.null)/4)
}

func (s *codePairs) Add(a *vector.Arena, groups *Groups, args []vector.Vector) {
	s.AddCodes(a, groups.IDs, args[0].AsRows(a))
}

func (s *codePairs) AddCodes(a *vector.Arena, groups, codes []int32) {
	rows, n, null := vector.Alloc[int32](a, len(codes)), 0, s.null
	groups, previous := groups[:len(codes)], int64(-1)
	for i, code := range codes {
		pair := int64(groups[i])<<32 | int64(code)
		rows[n] = int32(i)
		n, previous = n+vector.Bit(code != null)&vector.Bit(pair != previous), pair
	}
	if n == 0 {
		return
	}
	run := order.Run[int32]{Groups: vector.Gather(nil, groups, rows[:n]), Values: vector.Gather(nil, codes, rows[:n])}
	s.runs, s.pairCount = append(s.runs, run), s.pairCount+n
	if s.pairCount >= max(s.maxPairCount, 2*s.groupCount, int(null)/64) {
		s.compact()
	}
}

// compact removes duplicate pairs. The fewer it finds, the longer it waits to run again.
func (s *codePairs) compact() {
	codes, starts, counts, err := s.deduplicate(&work.Job{Context: context.Background(), Workers: 1})
	if err != nil { // Finish reports it
		return
	}
	distinctCount := 0
	for _, count := range counts {
		distinctCount += int(count)
	}
	run := order.Run[int32]{Groups: make([]int32, 0, distinctCount), Values: make([]int32, 0, distinctCount)}
	for group, count := range counts {
		for _, code := range codes[starts[group]:][:count] {
			run.Groups, run.Values = append(run.Groups, int32(group)), append(run.Values, code)
		}
	}
	if s.maxPairCount = max(minBufferedPairs, 3*distinctCount); 2*distinctCount > s.pairCount {
		s.maxPairCount = 8 * distinctCount
	}
	s.runs, s.pairCount = []order.Run[int32]{run}, distinctCount
}

// deduplicate returns the codes by group. The counts[i] codes from starts[i] on are the distinct ones of group i.
func (s *codePairs) deduplicate(job *work.Job) (codes, starts []int32, counts []int64, err error) {
	if codes, starts, err = order.Distribute(job, s.runs, s.groupCount); err != nil {
		return nil, nil, nil, err
	}
	counts, bitmaps := make([]int64, s.groupCount), make([][]uint64, job.Workers)
	return codes, starts, counts, order.ForEachGroup(job, starts, func(w *work.Worker, group, from, to int) {
		if bitmaps[w.ID] == nil {
			bitmaps[w.ID] = make([]uint64, s.null/64+1)
		}
		counts[group] = int64(moveDistinctFirst(codes[from:to], bitmaps[w.ID]))
	})
}

// moveDistinctFirst returns the number of distinct codes. The bitmap is clear before and after.
func moveDistinctFirst(codes []int32, bitmap []uint64) (n int) {
	for _, code := range codes {
		word, shift := &bitmap[uint32(code)/64], uint32(code)%64
		codes[n] = code
		n, *word = n+int(^*word>>shift&1), *word|1<<shift
	}
	for _, code := range codes[:n] {
		bitmap[uint32(code)/64] = 0
	}
	return n
}

// Merge takes over the other state's pairs.
func (s *codePairs) Merge(other State, from, to []int32) {
	theirs := other.(*codePairs)
	if !slices.Equal(from, to) {
		numbers := renumbering(theirs.groupCount, from, to)
		for _, run := range theirs.runs {
			for i, group := range run.Groups {
				run.Groups[i] = numbers[group]
			}
		}
	}
	s.runs, s.pairCount = append(s.runs, theirs.runs...), s.pairCount+theirs.pairCount
}

func (s *codePairs) Finish(job *work.Job, groups []int32) (vector.Vector, error) {
	_, _, counts, err := s.deduplicate(job)
	if err != nil {
		return vector.Vector{}, err
	}
	return vector.New(bigint, vector.Gather(nil, counts, groups), nil), nil
}
