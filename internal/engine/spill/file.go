// Package spill stores the rows that do not fit in memory in temporary files. It holds the one partitioning mechanism
// and the one external sort that all operators use.
package spill

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// ErrStorage marks a spill that failed because the limit was reached or a temporary file could not be used.
var ErrStorage = errors.New("the query cannot spill to disk")

// A Storage is a directory with a limit on the bytes of its open spill files. Goroutines may share it.
type Storage struct {
	directory string
	limit     int64
	used      atomic.Int64
}

// NewStorage returns the storage in a directory, or in the system's temporary directory if that is empty.
func NewStorage(directory string, limit int64) *Storage {
	return &Storage{directory: directory, limit: limit}
}

// CountBytes returns the size of the open files.
func (s *Storage) CountBytes() int64 { return s.used.Load() }

// A File is an append-only temporary file, created on the first write. Only this process can open it, and the system
// deletes it when it is closed or the process dies. Goroutines may share it.
type File struct {
	storage *Storage
	open    func() (*os.File, error)
	handle  atomic.Pointer[os.File]
	size    atomic.Int64
}

// NewFile returns an empty File, which the caller closes.
func (s *Storage) NewFile() *File {
	f := &File{storage: s}
	f.open = sync.OnceValues(func() (*os.File, error) {
		handle, err := createAnonymous(filepath.Join(cmp.Or(s.directory, os.TempDir()),
			"lakecopilot-spill-"+rand.Text()))
		f.handle.Store(handle)
		return handle, err
	})
	return f
}

// Close deletes the file. Closing it again does nothing.
func (f *File) Close() {
	if handle := f.handle.Swap(nil); handle != nil {
		_ = handle.Close() // the content is discarded, so an error loses nothing
	}
	f.storage.used.Add(-f.size.Swap(0))
}

// An Extent is a range of a File's bytes.
type Extent struct {
	offset int64
	size   int
}

// Append writes data at the end of the file.
func (f *File) Append(data []byte) (Extent, error) {
	size := int64(len(data))
	extent := Extent{f.size.Add(size) - size, len(data)}
	if f.storage.used.Add(size) > f.storage.limit {
		return extent, fmt.Errorf(
			"%w: the spill limit of %d MB is reached; raise the spill limit or the memory setting",
			ErrStorage, f.storage.limit>>20)
	}
	handle, err := f.open()
	if err == nil {
		_, err = handle.WriteAt(data, extent.offset)
	}
	return extent, wrapIOError(err)
}

// Read returns the bytes of an extent in a new, word-aligned buffer.
func (f *File) Read(extent Extent) ([]byte, error) {
	data := toBytes(make([]uint64, (extent.size+wordSize-1)/wordSize))[:extent.size]
	handle, err := f.open()
	if err == nil {
		_, err = handle.ReadAt(data, extent.offset)
	}
	return data, wrapIOError(err)
}

func wrapIOError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w; free disk space, or choose another spill directory", ErrStorage, err)
}
