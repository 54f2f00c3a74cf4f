package record

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lakecopilot/lakecopilot/internal/store"
)

const (
	BlockSize      = 256 << 10 // with what is made of it, a block stays in the processor's cache
	blocksPerChunk = 4
	maxRecordSize  = 64 << 20
	ByteOrderMark  = "\ufeff"
)

// A Block is a stretch of whole records, in UTF-8.
type Block struct {
	Text   string
	Offset int64 // in the file, if that is stored as plain UTF-8
	Line   int64 // on which text starts
	Last   bool
	// These two are known from an earlier reading. The second is that of its FieldIndex.
	IsIndexed, HasSimpleQuotes bool
}

// A chunk is the blocks that came from one read.
type chunk struct {
	blocks []Block
	buffer Buffer // that nothing but the blocks points into, or nil
}

// A Buffer holds text as it was read. Fresh memory costs as much as parsing it, so buffers are used again.
type Buffer []byte

var spareBuffers sync.Pool

// NewBuffer returns a buffer whose content is undefined.
func NewBuffer(size int) Buffer {
	if spare, ok := spareBuffers.Get().(*Buffer); ok && cap(*spare) >= size {
		return (*spare)[:size]
	}
	return make(Buffer, size, size+size/4)
}

// Text is valid until the buffer is released.
func (b Buffer) Text() string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Release allows the buffer to be reused.
func (b Buffer) Release() {
	if b != nil {
		spareBuffers.Put(&b)
	}
}

// A Stream cuts a file's text into blocks.
type Stream struct {
	r          io.Reader
	size       int64 // of the stored file
	blockSize  int
	Compressed bool
	Transcoded bool
	// Memory is the budget of the reader in bytes, which limits the size of a record; 0 means none.
	Memory int64

	Unread Block  // read from r, but not yet handed out
	buffer Buffer // that holds unread, if no block points into it
	Ended  bool   // r has no more
}

// memoryPerRecordByte is about what parsing takes for each byte of a record that has many short values.
const memoryPerRecordByte = 32

func (in *Stream) getRecordLimit() int {
	if in.Memory == 0 {
		return maxRecordSize
	}
	return int(min(max(in.Memory/memoryPerRecordByte, 1<<20), maxRecordSize))
}

// NewStream undoes gzip or Zstandard and the encoding, and reads the head of the file into Unread.
func NewStream(object store.File, decoding encoding.Encoding, size int) (*Stream, error) {
	in := &Stream{r: io.NewSectionReader(object, 0, object.Size()), size: object.Size(), blockSize: size,
		Unread: Block{Line: 1}}
	if err := in.readMore(); err != nil {
		return nil, err
	}
	if err := in.decompress(); err != nil {
		return nil, err
	}
	if in.startsWith("\xff\xfe") || in.startsWith("\xfe\xff") {
		decoding = unicode.UTF8
	}
	if in.Transcoded = decoding != nil && !in.startsWith(ByteOrderMark); in.Transcoded {
		if err := in.restart(transform.NewReader(in.NewReader(),
			unicode.BOMOverride(decoding.NewDecoder()))); err != nil {
			return nil, err
		}
	}
	if in.startsWith(ByteOrderMark) {
		in.Skip(len(ByteOrderMark))
	}
	return in, nil
}

func (in *Stream) startsWith(prefix string) bool { return strings.HasPrefix(in.Unread.Text, prefix) }

// NewReader returns the rest of the text. The stream must not be used afterwards.
func (in *Stream) NewReader() io.Reader {
	if in.Ended {
		return strings.NewReader(in.Unread.Text)
	}
	return io.MultiReader(strings.NewReader(in.Unread.Text), bufio.NewReaderSize(in.r, blocksPerChunk*BlockSize))
}

func (in *Stream) restart(r io.Reader) error {
	in.r, in.Unread.Text, in.Ended = r, "", false
	return in.readMore()
}

// Seekable reports whether a block can be read again from its offset.
func (in *Stream) Seekable() bool { return !in.Compressed && !in.Transcoded }

// readMore at least doubles unread, so that a long record costs linear time.
func (in *Stream) readMore() error {
	filled := len(in.Unread.Text)
	more := max(blocksPerChunk*in.blockSize, filled)
	if in.Seekable() {
		more = int(min(int64(more), in.size-in.Unread.Offset-int64(filled)+1))
	}
	in.buffer = NewBuffer(filled + more)
	copy(in.buffer, in.Unread.Text)
	for filled < len(in.buffer) && !in.Ended { // io.ReadFull would not tell a cut gzip file from a whole one
		n, err := in.r.Read(in.buffer[filled:])
		if filled, in.Ended = filled+n, errors.Is(err, io.EOF); err != nil && !in.Ended {
			return fmt.Errorf("it cannot be read to its end: %w", err)
		}
	}
	in.Unread.Text = in.buffer[:filled].Text()
	return nil
}

// Skip consumes n bytes of Unread.
func (in *Stream) Skip(n int) {
	in.Unread.Line += int64(CountLineEnds(in.Unread.Text[:n]))
	in.Unread.Text, in.Unread.Offset = in.Unread.Text[n:], in.Unread.Offset+int64(n)
}

// next returns one or more blocks. It must not be called after the last.
func (in *Stream) next(d Parser) (r chunk, err error) {
	for len(r.blocks) < 2*blocksPerChunk {
		end := in.cut(d)
		if end == 0 && len(in.Unread.Text) >= in.getRecordLimit() && !in.Ended {
			if end = d.CutOverlong(in.Unread.Text); end == 0 {
				return r, fmt.Errorf("line %d starts a record longer than the limit of %d MB, "+
					"which is 1/%d of the memory setting and at most %d MB",
					in.Unread.Line, in.getRecordLimit()>>20, memoryPerRecordByte, maxRecordSize>>20)
			}
		}
		b := in.Unread
		switch {
		case end > 0:
			b.Text = b.Text[:end]
			r.blocks = append(r.blocks, b)
			in.Skip(end)
		case in.Ended:
			b.Last = true
			return chunk{append(r.blocks, b), in.buffer}, nil
		case len(r.blocks) > 0:
			r.buffer, in.buffer, in.Unread.Text = in.buffer, nil, strings.Clone(in.Unread.Text)
			return r, nil
		default:
			if err := in.readMore(); err != nil {
				return r, err
			}
		}
	}
	in.buffer = nil
	return r, nil
}

// cut returns the size of the next block, or 0 if unread is too short for one. It holds some text back,
// so that the notes at a file's end all lie in its last block.
func (in *Stream) cut(d Parser) int {
	text := in.Unread.Text[:max(len(in.Unread.Text)-in.blockSize/16, 0)]
	if len(text) < in.blockSize/2 {
		return 0
	}
	for size := in.blockSize; ; size *= 2 {
		if end := d.Cut(text[:min(size, len(text))]); end > 0 || size >= len(text) {
			return end
		}
	}
}

func (in *Stream) decompress() error {
	decompress := FindDecompressor(in.Unread.Text)
	if in.Compressed = decompress != nil; !in.Compressed {
		return nil
	}
	decoder, err := decompress(in.NewReader())
	if err != nil {
		return err
	}
	return in.restart(decoder)
}

// Fill reads until Unread has size bytes or the text ends.
func (in *Stream) Fill(size int) error {
	for len(in.Unread.Text) < size && !in.Ended {
		if err := in.readMore(); err != nil {
			return err
		}
	}
	return nil
}

// A Range is a part of a file's decoded text, by offsets. An End of 0 is the text's end.
type Range struct{ Start, End int64 }

// Restrict skips to the start of the range, and ends the stream at its end.
func (in *Stream) Restrict(r Range) error {
	for r.Start > in.Unread.Offset+int64(len(in.Unread.Text)) && !in.Ended {
		in.Skip(len(strings.TrimSuffix(in.Unread.Text, "\r")))
		if err := in.readMore(); err != nil {
			return err
		}
	}
	in.Skip(int(min(max(r.Start-in.Unread.Offset, 0), int64(len(in.Unread.Text)))))
	switch length := r.End - in.Unread.Offset; {
	case r.End == 0:
	case length <= int64(len(in.Unread.Text)):
		in.Unread.Text, in.Ended = in.Unread.Text[:max(length, 0)], true
	default:
		in.r = io.LimitReader(in.r, length-int64(len(in.Unread.Text)))
	}
	return nil
}
