package rawfiles

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/lakecopilot/lakecopilot/internal/files/record"
	"github.com/lakecopilot/lakecopilot/internal/store"
)

const hashBufferSize = 256 << 10

// A fileHash has the SHA-256 and the size of a file's decompressed content, and the SHA-256 of its stored bytes.
type fileHash struct {
	content, stored string
	size            int64
}

// hashFile reads at most maxSize bytes of a file's content.
func hashFile(ctx context.Context, s store.Store, name string, maxSize int64) (result fileHash, err error) {
	file, err := s.Open(ctx, name)
	if err != nil {
		return result, err
	}
	defer file.Close()
	contentHash := sha256.New()
	storedHash := contentHash
	var reader io.Reader = io.NewSectionReader(file, 0, file.Size())
	if decompress := findDecompressor(file); decompress != nil {
		storedHash = sha256.New()
		reader, err = decompress(bufio.NewReaderSize(io.TeeReader(reader, storedHash), hashBufferSize))
	}
	for err == nil && result.size < maxSize {
		var count int64
		count, err = io.CopyN(contentHash, reader, min(hashBufferSize, maxSize-result.size))
		result.size, err = result.size+count, cmp.Or(err, ctx.Err())
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return result, fmt.Errorf("%s cannot be read to its end: %w", name, err)
	}
	result.content, result.stored = hex.EncodeToString(contentHash.Sum(nil)), hex.EncodeToString(storedHash.Sum(nil))
	return result, nil
}

// findDecompressor returns nil for a file that is not compressed.
func findDecompressor(file io.ReaderAt) func(io.Reader) (io.Reader, error) {
	magic := make([]byte, record.MagicSize)
	n, _ := file.ReadAt(magic, 0) // a failure recurs when the content is read
	return record.FindDecompressor(string(magic[:n]))
}
