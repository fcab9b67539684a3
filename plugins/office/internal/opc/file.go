package opc

import (
	"bytes"
	"context"
	"io"

	"github.com/paddock-mcp/paddock/sdk"
)

// ReadFile returns a document's bytes, having first refused one over [MaxFileSize].
func ReadFile(ctx context.Context, c *sdk.Call, path string) ([]byte, error) {
	f, err := c.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if err := checkSize(info.Size()); err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(f, MaxFileSize+1)); err != nil { // It may be growing.
		return nil, err
	}
	return data.Bytes(), checkSize(int64(data.Len()))
}
