package xlsx

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A stringList collects the text of the v and t elements of cells or of shared strings, in one buffer.
type stringList struct {
	text                    []byte
	ends                    []uint32 // maxUnzippedSize bounds them
	isInValue, isInPhonetic bool
}

// addToken appends a value's text to the pending string. Runs of rich text are joined; phonetic guides are skipped.
func (l *stringList) addToken(token xml.Token) {
	switch token := token.(type) {
	case xml.StartElement:
		l.isInPhonetic = l.isInPhonetic || token.Name.Local == "rPh"
		l.isInValue = !l.isInPhonetic && (token.Name.Local == "v" || token.Name.Local == "t")
	case xml.EndElement:
		l.isInValue, l.isInPhonetic = false, l.isInPhonetic && token.Name.Local != "rPh"
	case xml.CharData:
		if l.isInValue {
			l.text = append(l.text, token...)
		}
	}
}

func (l *stringList) getStart(index int) int {
	if index == 0 {
		return 0
	}
	return int(l.ends[index-1])
}

func (l *stringList) hasPendingText() bool { return len(l.text) > l.getStart(len(l.ends)) }

func (l *stringList) endString() { l.ends = append(l.ends, uint32(len(l.text))) }

func (l *stringList) getString(index int) string {
	return string(l.text[l.getStart(index):l.ends[index]])
}

// readSharedStrings returns an empty list if part is nil.
func readSharedStrings(ctx context.Context, part *zip.File) (*stringList, error) {
	list := &stringList{}
	if part == nil {
		return list, nil
	}
	return list, forEachToken(ctx, part, func(token xml.Token) bool {
		list.addToken(token)
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "si" {
			list.endString()
		}
		return true
	})
}

// escapePattern matches a character in the notation of ST_Xstring, such as _x000D_ for a carriage return.
var escapePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })

func unescapeText(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapePattern().ReplaceAllStringFunc(text, func(escape string) string {
		codePoint, _ := strconv.ParseUint(strings.Trim(escape, "_x"), 16, 16)
		return string(rune(codePoint))
	})
}
