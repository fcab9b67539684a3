package opc

import (
	"bytes"
	"context"
	"io"
	"strings"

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

// MacroEnabled reports whether a file's extension is one such as .docm. Office
// does not open it unless its main part is of the matching type.
func MacroEnabled(path string) bool { return strings.HasSuffix(strings.ToLower(path), "m") }
