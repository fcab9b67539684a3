package opc

import (
	"archive/zip"
	"io"
	"io/fs"
	"sync"

	"github.com/klauspost/compress/flate"
)

// Inflating is much of the time that reading takes, so it is done with a faster
// library than the standard one, and with state that is reused between parts.
var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

type inflater struct{ state io.ReadCloser }

func inflate(stored io.Reader) io.ReadCloser {
	state := inflaters.Get().(io.ReadCloser)
	_ = state.(flate.Resetter).Reset(stored, nil) // It cannot fail.
	return &inflater{state}
}

func (i *inflater) Read(p []byte) (int, error) {
	if i.state == nil {
		return 0, fs.ErrClosed
	}
	return i.state.Read(p)
}

func (i *inflater) Close() error {
	if i.state != nil {
		inflaters.Put(i.state)
		i.state = nil
	}
	return nil
}

func newWriter(to io.Writer) *zip.Writer {
	w := zip.NewWriter(to)
	var deflater *flate.Writer
	w.RegisterCompressor(zip.Deflate, func(part io.Writer) (_ io.WriteCloser, err error) {
		if deflater == nil {
			deflater, err = flate.NewWriter(part, flate.DefaultCompression)
		} else {
			deflater.Reset(part)
		}
		return deflater, err
	})
	return w
}
