package words

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var (
	units = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
		fifteen sixteen seventeen eighteen nineteen`)
	tens     = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	ordinals = strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")
	scales   = map[string]int64{
		"dozen": 12, "hundred": 100, "k": 1e3, "thousand": 1e3, "lakh": 1e5, "lac": 1e5, "m": 1e6, "mn": 1e6, "million": 1e6,
		"cr": 1e7, "crore": 1e7, "bn": 1e9, "billion": 1e9,
	}
	figure = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(-?(?:\d+|\d*\.\d+))([a-z]*)$`)
	})
	ordinal = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d\d?)(st|nd|rd|th)$`)
	})
)

// Number reads the number that the words start with, such as "1,200", "2.5k", "twenty five" or "half a
// million". It returns its decimal digits and how many words it took, or 0.
func Number(list []Word) (digits string, n int) {
	total := new(big.Rat)
	group, n := leadingNumber(list)
	if n == 0 {
		return "", 0
	}
	for n < len(list) && list[n].Gap != ',' && scales[list[n].Stem] > 0 {
		scale := scales[list[n].Stem]
		group.Mul(group, big.NewRat(scale, 1))
		if n++; scale >= 1000 {
			total.Add(total, group)
			group = new(big.Rat)
		}
		rest := n
		if rest < len(list) && list[rest].Text == "and" && scale == 100 {
			rest++
		}
		if small, taken := spelled(list[rest:]); taken > 0 {
			group.Add(group, big.NewRat(small, 1))
			n = rest + taken
		}
	}
	return strings.TrimSuffix(strings.TrimRight(total.Add(total, group).FloatString(12), "0"), "."), n
}

func leadingNumber(list []Word) (*big.Rat, int) {
	scaleAt := func(i int) bool { return i < len(list) && len(list[i].Stem) > 2 && scales[list[i].Stem] > 0 }
	switch {
	case len(list) == 0:
		return nil, 0
	case list[0].Text == "a" && scaleAt(1):
		return big.NewRat(1, 1), 1
	case list[0].Text == "half" && scaleAt(2) && list[1].Text == "a":
		return big.NewRat(1, 2), 2
	}
	if value, n := spelled(list); n > 0 {
		return big.NewRat(value, 1), n
	}
	match := figure().FindStringSubmatch(list[0].Text)
	if match == nil || match[2] != "" && scales[match[2]] == 0 {
		return nil, 0
	}
	value, _ := new(big.Rat).SetString(match[1])
	return value.Mul(value, big.NewRat(max(scales[match[2]], 1), 1)), 1
}

// spelled reads a number under 100 in words.
func spelled(list []Word) (value int64, n int) {
	if len(list) == 0 {
		return 0, 0
	}
	if unit := slices.Index(units, list[0].Text); unit >= 0 {
		return int64(unit), 1
	}
	ten := slices.Index(tens, list[0].Text)
	if ten < 0 {
		return 0, 0
	}
	if len(list) > 1 {
		if unit := slices.Index(units[:10], list[1].Text); unit > 0 {
			return int64(20 + 10*ten + unit), 2
		}
	}
	return int64(20 + 10*ten), 1
}

// Ordinal returns the number of a word such as "third" or "21st", or 0.
func Ordinal(text string) int {
	if match := ordinal().FindStringSubmatch(text); match != nil {
		n, _ := strconv.Atoi(match[1])
		return n
	}
	return slices.Index(ordinals, text) + 1
}
