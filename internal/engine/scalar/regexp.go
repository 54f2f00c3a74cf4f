package scalar

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/engine/textmatch"
	"github.com/lakecopilot/lakecopilot/internal/engine/vector"
	"github.com/lakecopilot/lakecopilot/internal/sql"
	"github.com/lakecopilot/lakecopilot/internal/swar"
)

var regexpBinders = map[string]binder{
	"regexp_extract":        regexpFunction{sql.TypeOf(sql.Varchar), sql.BigInt, regexpExtract}.binder(),
	"regexp_extract_all":    regexpFunction{textList, sql.BigInt, regexpExtractAll}.binder(),
	"regexp_full_match":     regexpFunction{result: sql.TypeOf(sql.Boolean), run: regexpMatches}.binder(),
	"regexp_matches":        regexpFunction{result: sql.TypeOf(sql.Boolean), run: regexpMatches}.binder(),
	"regexp_replace":        regexpFunction{sql.TypeOf(sql.Varchar), sql.Varchar, regexpReplace}.binder(),
	"regexp_split_to_array": regexpFunction{result: textList, run: regexpSplit}.binder(),
}

// A regexpFunction takes a text, a pattern, perhaps a third argument, and options.
type regexpFunction struct {
	result sql.Type
	third  sql.Kind // Null if there is none
	run    func(a *vector.Arena, batch *regexpBatch) (vector.Vector, error)
}

// A regexpBatch is one batch of a regexpFunction's arguments.
type regexpBatch struct {
	env     Env
	texts   []string
	third   vector.Vector
	nulls   []bool
	pattern func(row int) (*matcher, error)
	global  bool

	// A constant pattern has a searcher, which is tried before package regexp, and isCandidate from its prefilter.
	constant    *matcher
	searcher    *textmatch.Searcher
	isCandidate []bool
	offsets     []int // the result of findMatches, reused for each row
	stepCount   int64 // an upper bound of the work since the last check for cancellation
}

func (f regexpFunction) binder() binder {
	bind := f.bind
	switch f.third {
	case sql.Null:
		return withDefault(3, textValue(""), bind)
	case sql.BigInt:
		return withDefault(3, vector.Of(sql.TypeOf(sql.BigInt), int64(0)), withDefault(4, textValue(""), bind))
	default:
		return withDefault(4, textValue(""), bind)
	}
}

func (f regexpFunction) bind(c call) (Bound, error) {
	options, err := c.constantText(len(c.args)-1, "options")
	if err != nil {
		return Bound{}, err
	}
	if strings.Trim(options, "cilsg") != "" {
		return Bound{}, fmt.Errorf("%s are not options of %s; use i, c, s, l or g", quoted(options), c.name)
	}
	compile := func(pattern string) (*matcher, error) {
		return c.env.compileRegexp(pattern, options, c.name == "regexp_full_match")
	}
	var (
		known    *matcher
		compiled *textmatch.Regexp
	)
	if c.args[1].Const != nil {
		pattern, err := c.constantText(1, "pattern")
		if err != nil {
			return Bound{}, err
		}
		if known, err = compile(pattern); err != nil {
			return Bound{}, err
		}
		compiled = textmatch.Compile(known.pattern.String())
	}
	params := takes(sql.Varchar, sql.Varchar, sql.Varchar)
	if f.third != sql.Null {
		params = slices.Insert(params, 2, f.third)
	}
	bound, err := params.bind(c, f.result, func(a *vector.Arena, args []vector.Vector) (vector.Vector, error) {
		patterns, compileCached := vector.Values[string](args[1]), remembering(compile)
		batch := &regexpBatch{
			env: c.env, texts: vector.Values[string](args[0]), third: args[2], nulls: vector.AnyNull(a, args),
			global: strings.Contains(options, "g"), constant: known,
			pattern: func(row int) (*matcher, error) {
				if err := c.env.stopped(); known != nil || err != nil {
					return known, err
				}
				return compileCached(patterns[row])
			},
		}
		if compiled != nil {
			batch.searcher, batch.isCandidate = compiled.AcquireSearcher(), vector.Alloc[bool](a, len(batch.texts))
			defer batch.searcher.Release()
			compiled.Prefilter.MarkCandidates(batch.texts, args[0].IsASCII, batch.isCandidate)
		}
		return f.run(a, batch)
	}, known != nil && f.result.Kind == sql.Boolean)
	if bound.Cost = regexpCost; compiled != nil && f.result.Kind == sql.Boolean {
		bound.requiredLiterals = compiled.RequiredLiterals
	}
	return bound, err
}

// addSteps records work, and checks for cancellation once in quickSteps.
func (b *regexpBatch) addSteps(count int64) error {
	if b.stepCount += count; b.stepCount <= quickSteps {
		return nil
	}
	b.stepCount = 0
	return b.env.stopped()
}

// canUseSearcher reports whether text is short enough for the searcher, which does not check for cancellation.
func (b *regexpBatch) canUseSearcher(text string) bool {
	return b.searcher != nil && b.constant.isQuick(text) && b.addSteps(int64(len(text))*b.constant.size) == nil
}

func regexpMatches(a *vector.Arena, batch *regexpBatch) (vector.Vector, error) {
	return eachRow(a, len(batch.texts), batch.nulls, func(i int) (bool, error) {
		if batch.isCandidate != nil && !batch.isCandidate[i] {
			return false, nil
		}
		if batch.canUseSearcher(batch.texts[i]) {
			if isMatch, ok := batch.searcher.Match(batch.texts[i]); ok {
				return isMatch, nil
			}
		}
		pattern, err := batch.pattern(i)
		return err == nil && pattern.matches(batch.texts[i]), err
	})
}

// findMatches returns the offsets of every match in a row's text, or only of the first, with slotCount for each match.
// The next call overwrites them.
func (b *regexpBatch) findMatches(row int, isGlobal bool) (offsets []int, slotCount int, err error) {
	pattern, text, isComplete := b.constant, b.texts[row], false
	if pattern == nil {
		if pattern, err = b.pattern(row); err != nil {
			return nil, 0, err
		}
	}
	slotCount = pattern.getSlotCount()
	maxCount, limit := 0, 1
	if isGlobal {
		maxCount = 2 * maxMatches / slotCount
		limit = maxCount + 1
	}
	if b.isCandidate != nil && !b.isCandidate[row] {
		return nil, slotCount, nil
	}
	if b.canUseSearcher(text) {
		b.offsets, isComplete = b.searcher.AppendMatches(b.offsets[:0], text, limit)
	}
	if !isComplete {
		if err := b.env.stopped(); err != nil {
			return nil, 0, err
		}
		var matches [][]int
		matches, err = pattern.findAll(text, limit)
		b.offsets = slices.Concat(matches...)
	}
	if isGlobal && len(b.offsets) > maxCount*slotCount {
		return nil, 0, fmt.Errorf("a regular expression matches one text over %d times; use a shorter text", maxCount)
	}
	return b.offsets, slotCount, err
}

// group returns the text of a match's group, and whether that group took part in the match.
func group(text string, match []int, n int64) (string, bool) {
	if n < 0 || n >= int64(len(match)/2) || match[2*n] < 0 {
		return "", false
	}
	return text[match[2*n]:match[2*n+1]], true
}

func regexpExtract(a *vector.Arena, batch *regexpBatch) (vector.Vector, error) {
	groups := vector.Values[int64](batch.third)
	return eachRow(a, len(batch.texts), batch.nulls, func(i int) (string, error) {
		match, _, err := batch.findMatches(i, false)
		text, _ := group(batch.texts[i], match, groups[i])
		return text, err
	})
}

func regexpExtractAll(a *vector.Arena, batch *regexpBatch) (vector.Vector, error) {
	groups := vector.Values[int64](batch.third)
	return buildTextLists(a, len(batch.texts), batch.nulls, func(list *textListBuilder, i int) error {
		offsets, slotCount, err := batch.findMatches(i, true)
		for match := range slices.Chunk(offsets, max(slotCount, 1)) {
			if groups[i] < 0 || groups[i] >= int64(len(match)/2) {
				return fmt.Errorf("the pattern has no group %d; put that part in parentheses", groups[i])
			}
			text, matched := group(batch.texts[i], match, groups[i])
			list.add(text, !matched)
		}
		return err
	})
}

func regexpSplit(a *vector.Arena, batch *regexpBatch) (vector.Vector, error) {
	return buildTextLists(a, len(batch.texts), batch.nulls, func(list *textListBuilder, i int) error {
		offsets, slotCount, err := batch.findMatches(i, true)
		text, from := batch.texts[i], 0
		for match := range slices.Chunk(offsets, max(slotCount, 1)) {
			if match[1] > 0 && match[0] < len(text) {
				list.add(text[from:match[0]], false)
				from = match[1]
			}
		}
		list.add(text[from:], false)
		return err
	})
}

func regexpReplace(a *vector.Arena, batch *regexpBatch) (vector.Vector, error) {
	replacements := vector.Values[string](batch.third)
	return buildTexts(a, len(batch.texts), batch.nulls, func(b []byte, i int) ([]byte, error) {
		offsets, slotCount, err := batch.findMatches(i, batch.global)
		text, from := batch.texts[i], 0
		for match := range slices.Chunk(offsets, max(slotCount, 1)) {
			if err := batch.addSteps(int64(len(replacements[i]))); err != nil {
				return nil, err
			}
			if b, err = appendReplacement(a, append(b, text[from:match[0]]...), replacements[i], text,
				match); err != nil {
				return nil, err
			}
			from = match[1]
		}
		return append(b, text[from:]...), err
	})
}

func appendReplacement(a *vector.Arena, b []byte, replacement, text string, match []int) ([]byte, error) {
	for rest := replacement; len(b) <= a.GetBuildLimit(); rest = rest[1:] {
		plain, after, escaped := strings.Cut(rest, `\`)
		b, rest = append(b, plain...), after
		switch {
		case !escaped:
			return b, nil
		case strings.HasPrefix(rest, `\`):
			b = append(b, '\\')
		case rest != "" && swar.IsDigit(rest[0]) && int(rest[0]-'0') < len(match)/2:
			part, _ := group(text, match, int64(rest[0]-'0'))
			b = append(b, part...)
		default:
			return nil, fmt.Errorf(`in the replacement %s, a backslash must be doubled or name a group of the pattern, as in \1`, quoted(replacement))
		}
	}
	return nil, ErrTooLong
}
