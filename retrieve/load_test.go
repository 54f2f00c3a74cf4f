package retrieve_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/lakecopilot/lakecopilot/retrieve"
)

const policy = "---\nowner: finance\n---\nRead this first.\n\n# Returns\n\n## Refunds ##\nWithin a week.\n\n```sh\n# not a heading\n```\n\n" +
	"Café hours\n----------\n- nine\n- five\n---\n\n# Tax\nIncluded."

func TestChunkMarkdown(t *testing.T) {
	want := []retrieve.Document{
		{ID: "p.md:4", Source: "p.md", Title: "p.md", Text: "Read this first."},
		{ID: "p.md:8", Source: "p.md", Title: "Returns > Refunds", Keywords: []string{"Refunds"}, Text: "Within a week.\n\n```sh\n# not a heading\n```"},
		{ID: "p.md:15", Source: "p.md", Title: "Returns > Café hours", Keywords: []string{"Café hours"}, Text: "- nine\n- five\n---"},
		{ID: "p.md:21", Source: "p.md", Title: "Tax", Text: "Included."},
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(policy)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"plain": policy, "BOM": "\ufeff" + policy, "CRLF": strings.ReplaceAll(policy, "\n", "\r\n"), "UTF-16": utf16,
	} {
		docs, err := retrieve.ChunkMarkdown("p.md", []byte(content))
		require.NoError(t, err, name)
		assert.Equal(t, want, docs, name)
	}
	_, err = retrieve.ChunkMarkdown("p.md", []byte("fine\ncaf\xe9"))
	assert.EqualError(t, err, "p.md:2: not UTF-8 text; save the file as UTF-8")
}

func TestLongTextIsCutWithoutLoss(t *testing.T) {
	for _, text := range []string{strings.Repeat("One more sentence. ", 400), strings.Repeat("税é", 2000), strings.Repeat("para\n\n", 900)} {
		docs, err := retrieve.ChunkMarkdown("p.md", []byte(text))
		require.NoError(t, err)
		var joined strings.Builder
		for _, doc := range docs {
			assert.LessOrEqual(t, len(doc.Text), retrieve.MaxChunkBytes)
			assert.True(t, utf8.ValidString(doc.Text))
			joined.WriteString(doc.Text)
		}
		assert.Equal(t, "p.md:1#2", docs[1].ID)
		assert.Equal(t, strings.Join(strings.Fields(text), ""), strings.Join(strings.Fields(joined.String()), ""))
	}
}

func TestChunkJSONLines(t *testing.T) {
	docs, err := retrieve.ChunkJSONLines("f.jsonl", []byte(`{"Question": "Tax?", "Answer": "Included.", "id": 7}`+"\r\n\r\n"+`{"text": "Open daily."}`))
	require.NoError(t, err)
	assert.Equal(t, []retrieve.Document{
		{ID: "f.jsonl:1", Source: "f.jsonl", Title: "Tax?", Text: "Included."},
		{ID: "f.jsonl:3", Source: "f.jsonl", Title: "line 3", Text: "Open daily."},
	}, docs)

	_, err = retrieve.ChunkJSONLines("f.jsonl", []byte("\n{\"title\": \"x\"}"))
	assert.EqualError(t, err, `f.jsonl:2: the object has no "text"`)
	_, err = retrieve.ChunkJSONLines("f.jsonl", []byte(`{"text": `))
	assert.ErrorContains(t, err, "f.jsonl:1: expected an object")
}

func TestLoad(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "wiki")
	for name, content := range map[string]string{"a.MD": "A", "sub/b.jsonl": `{"text": "B"}`, ".git/c.md": "C", "logo.png": "\xff"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	docs, err := retrieve.Load(dir)
	require.NoError(t, err)
	require.Len(t, docs, 2)
	assert.Equal(t, []string{"wiki/a.MD", "wiki/sub/b.jsonl"}, []string{docs[0].Source, docs[1].Source})

	twice, err := retrieve.Load(dir, dir)
	require.NoError(t, err)
	require.Len(t, twice, 2*len(docs))
	assert.Equal(t, "2:"+docs[0].ID, twice[len(docs)].ID)

	_, err = retrieve.Load(filepath.Join(dir, "logo.png"))
	assert.ErrorContains(t, err, "is not Markdown")
	_, err = retrieve.Load(t.TempDir())
	assert.ErrorContains(t, err, "holds no text")
}

func FuzzChunkMarkdown(f *testing.F) {
	f.Add([]byte(policy))
	f.Fuzz(func(t *testing.T, content []byte) {
		docs, _ := retrieve.ChunkMarkdown("p.md", content)
		seen := map[string]bool{}
		for _, doc := range docs {
			assert.False(t, seen[doc.ID], doc.ID)
			seen[doc.ID] = true
		}
	})
}
