package aggregate

import (
	"math/bits"

	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/engine/work"
)

// A CodeCounter is the state of count(DISTINCT x) where x has codes, which it takes in place of values.
type CodeCounter interface {
	State
	AddCodes(a *vector.Arena, groups, codes []int32)
}

// pageBits is the number of codes in one page of a bitmap.
const pageBits = 1 << 12

type page [pageBits / 64]uint64

// codeBitmaps counts the distinct codes of each group in a bitmap, whose pages are made on first use.
type codeBitmaps struct {
	null     int32
	perGroup int
	pages    cells[*page]
	made     int
}

// NewCodeBitmaps returns a state for codes below null, which is not counted.
func NewCodeBitmaps(null int) CodeCounter {
	return &codeBitmaps{null: int32(null), perGroup: null/pageBits + 1}
}

// CodeBitmapBytes is the most memory that such a state takes for each group.
func CodeBitmapBytes(null int) int { return (null/pageBits + 1) * (pageBits/8 + 8) }

func (s *codeBitmaps) Grow(groups int) { s.pages.Grow(groups * s.perGroup) }

func (s *codeBitmaps) Bytes() int64 { return s.pages.Bytes() + int64(s.made)*pageBits/8 }

func (s *codeBitmaps) Add(a *vector.Arena, groups *Groups, args []vector.Vector) {
	s.AddCodes(a, groups.IDs, args[0].AsRows(a))
}

func (s *codeBitmaps) AddCodes(_ *vector.Arena, groups, codes []int32) {
	pages, perGroup := s.pages.of, uint32(s.perGroup)
	groups = groups[:len(codes)]
	for i, code := range codes {
		place := uint32(groups[i])*perGroup + uint32(code)/pageBits
		p := pages[place]
		if p == nil {
			p = s.newPage(place)
		}
		p[uint32(code)%pageBits/64] |= 1 << (uint32(code) % 64)
	}
}

//go:noinline
func (s *codeBitmaps) newPage(place uint32) *page {
	s.made++
	s.pages.of[place] = new(page)
	return s.pages.of[place]
}

func (s *codeBitmaps) of(group int32) []*page { return s.pages.of[int(group)*s.perGroup:][:s.perGroup] }

// Merge takes over the other state's pages.
func (s *codeBitmaps) Merge(other State, from, to []int32) {
	for i, group := range from {
		ours := s.of(to[i])
		for place, theirs := range other.(*codeBitmaps).of(group) {
			if ours[place] == nil {
				ours[place] = theirs
			} else if theirs != nil {
				for w, word := range theirs {
					ours[place][w] |= word
				}
			}
		}
	}
}

func (s *codeBitmaps) Finish(_ *work.Job, groups []int32) (vector.Vector, error) {
	return results(bigint, groups, func(group int32) (count int64, ok bool) {
		pages := s.of(group)
		if last := pages[s.perGroup-1]; last != nil {
			last[s.null%pageBits/64] &^= 1 << (s.null % 64)
		}
		for _, p := range pages {
			if p != nil {
				for _, word := range p {
					count += int64(bits.OnesCount64(word))
				}
			}
		}
		return count, true
	}), nil
}
