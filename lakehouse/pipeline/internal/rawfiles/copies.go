package rawfiles

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/lakecopilot/lakecopilot/internal/store"
	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
)

// sampleLineCount is the number of a file's first lines that hasMostLines looks for in another file.
const sampleLineCount = 1000

// findCopies returns the paths of the files that are a copy of a loaded file, as opposed to that file under a new name:
// the duplicates that an earlier run skipped, also if renamed since, and backups made before a correction.
func (r *reconciler) findCopies(
	ctx context.Context, s store.Store, files []File, known map[string]executor.LoadedFile,
) (map[string]bool, error) {
	if r.LoadIdentical {
		return nil, nil
	}
	isCopy, hasRemovedCopy := map[string]bool{}, map[string]bool{} // by path, and by hash
	for _, entry := range known {
		if hash, isPresent := r.hashes[entry.Path]; entry.Batch == 0 && !isPresent {
			hasRemovedCopy[entry.SHA256] = true
		} else if entry.Batch == 0 && hash.content == entry.SHA256 {
			isCopy[entry.Path] = true
		}
	}
	filesByPath := make(map[string]File, len(files))
	for _, file := range files {
		filesByPath[file.Path] = file
	}
	for _, file := range files {
		hash := r.hashes[file.Path].content
		isCopy[file.Path] = isCopy[file.Path] || hasRemovedCopy[hash]
		for _, key := range r.keysByHash[hash] {
			entry := r.unmatched[key]
			// A rename keeps the modification time.
			successor, isOverwritten := filesByPath[entry.Location]
			if isCopy[file.Path] || !isOverwritten || entry.Modified == file.Modified {
				continue
			}
			var err error
			if isCopy[file.Path], err = hasMostLines(ctx, s, successor.Name, file.Name); err != nil {
				return nil, err
			}
		}
	}
	return isCopy, nil
}

// hasMostLines reports whether a file has at least half of the first distinct lines of previous, its header aside.
// A corrected file has, and the next file of a rotation has not.
func hasMostLines(ctx context.Context, s store.Store, name, previous string) (bool, error) {
	missing, lineCount := map[string]bool{}, 0
	err := scanLines(ctx, s, previous, func(line []byte) bool {
		if lineCount++; lineCount > 1 {
			missing[string(line)] = true
		}
		return lineCount < sampleLineCount
	})
	sampleSize := len(missing)
	if err != nil || sampleSize == 0 {
		return false, err
	}
	err = scanLines(ctx, s, name, func(line []byte) bool {
		delete(missing, string(line))
		return 2*len(missing) > sampleSize
	})
	return 2*len(missing) <= sampleSize, err
}

// scanLines yields the non-empty lines of a file's decompressed content until yield returns false. It stops at a line
// of over bufio.MaxScanTokenSize bytes.
func scanLines(ctx context.Context, s store.Store, name string, yield func(line []byte) bool) error {
	file, err := s.Open(ctx, name)
	if err != nil {
		return err
	}
	defer file.Close()
	var content io.Reader = io.NewSectionReader(file, 0, file.Size())
	if decompress := findDecompressor(file); decompress != nil {
		if content, err = decompress(bufio.NewReader(content)); err != nil {
			return fmt.Errorf("reading %s: %w", name, err)
		}
	}
	scanner := bufio.NewScanner(content)
	for ctx.Err() == nil && scanner.Scan() {
		if line := scanner.Bytes(); len(line) > 0 && !yield(line) {
			break
		}
	}
	if err := cmp.Or(ctx.Err(), scanner.Err()); err != nil && !errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	return nil
}

// isLikelyOriginal reports whether other, which has the same content, is more likely a copy of file than the reverse.
// The name of a copy extends that of its original, as in "a (1).csv"; failing that, a copy is newer.
func isLikelyOriginal(file, other File) bool {
	extendsName := func(a, b File) bool {
		stem, _, _ := strings.Cut(path.Base(b.Path), ".")
		return len(a.Path) > len(b.Path) && strings.Contains(path.Base(a.Path), stem)
	}
	return extendsName(other, file) || !extendsName(file, other) && file.Modified < other.Modified
}
