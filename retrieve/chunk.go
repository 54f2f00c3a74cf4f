package retrieve

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// MaxChunkBytes is the most bytes of text in a document that this package cuts from a file.
const MaxChunkBytes = 1500

// appendChunks cuts text into documents like doc. Those after the first get a number after the ID.
func appendChunks(docs []Document, doc Document, text string) []Document {
	id := doc.ID
	text = strings.TrimSpace(text)
	for part := 1; text != ""; part++ {
		if part > 1 {
			doc.ID = fmt.Sprintf("%s#%d", id, part)
		}
		end := chunkEnd(text)
		doc.Text, text = strings.TrimSpace(text[:end]), strings.TrimSpace(text[end:])
		docs = append(docs, doc)
	}
	return docs
}

// chunkEnd prefers the end of a paragraph, then of a line, a sentence and a word.
func chunkEnd(text string) int {
	if len(text) <= MaxChunkBytes {
		return len(text)
	}
	for _, boundary := range []string{"\n\n", "\n", ". ", " "} {
		if at := strings.LastIndex(text[:MaxChunkBytes], boundary); at >= MaxChunkBytes/4 {
			return at + len(boundary)
		}
	}
	end := MaxChunkBytes
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
