package retrieve

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes is the most bytes that [Load] reads from one file.
const MaxFileBytes = 64 << 20

// chunkers holds the reader for each extension.
var chunkers = map[string]func(source string, content []byte) ([]Document, error){
	".md": ChunkMarkdown, ".markdown": ChunkMarkdown, ".txt": ChunkMarkdown,
	".jsonl": ChunkJSONLines, ".ndjson": ChunkJSONLines,
}

// Load cuts files, and the files under folders, into documents. It reads Markdown (.md, .markdown,
// .txt) and JSON Lines (.jsonl, .ndjson); in a folder it passes over other files, hidden ones and
// symbolic links. A document's Source is its file's path from the last element of the name. Two names
// may end alike, so from the second on, each ID starts with its name's number, as in "2:".
func Load(names ...string) ([]Document, error) {
	var all []Document
	for i, name := range names {
		docs, err := load(name)
		if err != nil {
			return nil, err
		}
		for _, doc := range docs {
			if i > 0 {
				doc.ID = fmt.Sprintf("%d:%s", i+1, doc.ID)
			}
			all = append(all, doc)
		}
	}
	return all, nil
}

func load(name string) ([]Document, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	var docs []Document
	if info.IsDir() {
		docs, err = loadFolder(name, filepath.Base(absolute))
	} else {
		docs, err = loadFile(name, filepath.Base(absolute))
	}
	if err == nil && len(docs) == 0 {
		err = fmt.Errorf("%s holds no text in .md, .txt or .jsonl files", name)
	}
	return docs, err
}

func loadFolder(dir, source string) ([]Document, error) {
	var docs []Document
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("reading %s: %w", dir, err)
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if hidden || !entry.Type().IsRegular() || chunkers[extension(name)] == nil {
			return nil
		}
		found, err := loadFile(filepath.Join(dir, name), path.Join(source, name))
		docs = append(docs, found...)
		return err
	})
	return docs, err
}

func loadFile(name, source string) ([]Document, error) {
	chunk := chunkers[extension(name)]
	if chunk == nil {
		return nil, fmt.Errorf("%s is not Markdown (.md, .txt) or JSON Lines (.jsonl)", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB; split it", name, MaxFileBytes>>20)
	}
	return chunk(source, content)
}

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// decode returns a file's content as UTF-8 with LF line ends.
func decode(source string, content []byte) ([]byte, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	content = bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	number := 1
	for line := range bytes.Lines(content) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("%s:%d: not UTF-8 text; save the file as UTF-8", source, number)
		}
		number++
	}
	return content, nil
}
