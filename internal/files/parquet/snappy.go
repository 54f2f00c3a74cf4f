package parquet

import (
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/s2"
)

// fastLevel asks for Snappy's fast mode. Without it arrow-go searches harder for matches and is slower.
const fastLevel = -2

// init teaches arrow-go's Snappy codec fastLevel. It stays the same for whoever else in the process uses it.
func init() {
	codec, _ := compress.GetCodec(compress.Codecs.Snappy)
	if whole, ok := codec.(snappyCodec); ok {
		compress.RegisterCodec(compress.Codecs.Snappy, levelledSnappy{whole})
	}
}

type snappyCodec interface {
	compress.ErrorCodec
	compress.StreamingCodec
}

type levelledSnappy struct{ snappyCodec }

func (c levelledSnappy) EncodeLevel(dst, src []byte, level int) []byte {
	if level == fastLevel {
		return s2.EncodeSnappy(dst, src)
	}
	return c.snappyCodec.EncodeLevel(dst, src, level)
}
