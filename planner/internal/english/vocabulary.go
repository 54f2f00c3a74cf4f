package english

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/lakecopilot/lakecopilot/planner/internal/words"
)

var (
	//go:embed data/keywords.txt
	keywordsText string
	//go:embed data/thesaurus.txt
	thesaurusText string
)

// A keyword is one sense of a phrase of general English.
type keyword struct {
	category string
	argument string // an operator, a direction or a function
	quality  string // what an adjective measures, such as "age"
}

// A vocabulary holds the general English of the data files.
type vocabulary struct {
	keywords      map[string][]keyword // by words.Phrase
	classes       map[string]words.Set // word classes, such as "light" and "generic"
	verbRoots     words.Set
	known         words.Set // every word of a keyword or class
	synonyms      map[string][]string
	qualities     map[string][]string
	demonyms      map[string][]string
	abbreviations map[string]string // in names, to the word in full
	paraphrases   map[string]string // phrasal verbs, to a verb of one word
}

// maxKeywordLength is the number of words in the longest keyword.
const maxKeywordLength = 7

var skippableClasses = []string{"light", "function", "verb", "restrictive"}

var getVocabulary = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{
		keywords: map[string][]keyword{}, classes: map[string]words.Set{}, verbRoots: words.Set{}, known: words.Set{},
		synonyms: map[string][]string{}, qualities: map[string][]string{}, demonyms: map[string][]string{},
		paraphrases: map[string]string{}, abbreviations: map[string]string{},
	}
	for head, phrases := range parseEntries(keywordsText) {
		for _, phrase := range phrases {
			for word := range strings.FieldsSeq(phrase) {
				v.known[word] = true
			}
			if !slices.Contains(skippableClasses, head[0]) {
				v.keywords[phrase] = append(v.keywords[phrase], keyword{head[0], head[1], head[2]})
			}
		}
		v.addToClass(head[0], phrases)
	}
	for verb := range v.classes["verb"] {
		v.verbRoots[words.Root(verb)] = true
	}
	for head, phrases := range parseEntries(thesaurusText) {
		switch head[0] {
		case "synonyms":
			for _, word := range phrases {
				v.synonyms[word] = append(v.synonyms[word], phrases...)
			}
		case "quality":
			v.qualities[head[1]] = phrases
		case "demonym":
			for _, name := range phrases {
				v.demonyms[strings.ToLower(name)] = slices.DeleteFunc(slices.Clone(phrases[1:]),
					func(other string) bool { return other == name })
			}
		case "abbreviation":
			for _, phrase := range phrases {
				v.abbreviations[phrase] = head[1]
			}
		case "paraphrase":
			for _, phrase := range phrases {
				v.paraphrases[phrase] = head[1]
			}
		default:
			v.addToClass(head[0], phrases)
		}
	}
	return v
})

func (v *vocabulary) addToClass(class string, phrases []string) {
	if v.classes[class] == nil {
		v.classes[class] = words.Set{}
	}
	for _, phrase := range phrases {
		v.classes[class][phrase] = true
	}
}

func (v *vocabulary) isIn(class, word string) bool { return v.classes[class][word] }

// isWord reports whether a text is a word of general English, and so no abbreviation.
func (v *vocabulary) isWord(text string) bool {
	return v.known[text] || v.known[text+"s"] || v.isIn("common", text) || len(text) > 3 && v.synonyms[text] != nil
}

func (v *vocabulary) isVerb(word words.Word) bool { return v.verbRoots[words.Root(word.Stem)] }

// parseEntries yields the three fields before each entry's colon, empty if absent, and the phrases after it.
func parseEntries(text string) iter.Seq2[[3]string, []string] {
	return func(yield func([3]string, []string) bool) {
		for line := range strings.Lines(strings.ReplaceAll(text, "\n  ", " ")) {
			before, after, isEntry := strings.Cut(strings.TrimSpace(line), ": ")
			if !isEntry || strings.HasPrefix(line, "#") {
				continue
			}
			var head [3]string
			copy(head[:], strings.Fields(before))
			if !yield(head, strings.Split(after, ", ")) {
				return
			}
		}
	}
}
