// Package xls reads Excel's binary workbooks, whose records are specified in
// [MS-XLS] as BIFF8. It also reads the cells of the earlier versions, which
// programs that export tables still write.
package xls

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/richardlehane/mscfb"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/sdk"
)

// ErrOther says that a file is no binary workbook, sound or damaged.
var ErrOther = errors.New("not a binary workbook")

// Open reads every sheet of the workbook in data.
func Open(ctx context.Context, data []byte) (*book.Book, error) {
	stream, err := workbookStream(data)
	var b *book.Book
	if err == nil {
		b, err = readWorkbook(ctx, stream)
	}
	if _, explained := errors.AsType[*sdk.Error](err); err == nil || explained || errors.Is(err, ErrOther) || ctx.Err() != nil {
		return b, err
	}
	return nil, sdk.Errorf(sdk.Unsupported, "the workbook is damaged: %v", err).WithHint("if it was downloaded or synced, get it again")
}

// workbookStream copies the records, which stand alone or in a compound file.
func workbookStream(data []byte) ([]byte, error) {
	if startsWithBOF(data) {
		return bytes.Clone(data), nil
	}
	if !bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")) {
		return nil, ErrOther
	}
	// Some programs leave the last sector short.
	const sector = 512
	padded := append(data[:len(data):len(data)], make([]byte, -len(data)&(sector-1))...)
	container, err := mscfb.New(bytes.NewReader(padded))
	if err != nil {
		return nil, errContainer
	}
	for _, name := range []string{"Workbook", "Book"} { // A file for two versions has both.
		for _, f := range container.File {
			if len(f.Path) > 0 || !strings.EqualFold(f.Name, name) {
				continue
			}
			if f.Size < 0 || f.Size > int64(len(data)) {
				return nil, errContainer
			}
			stream := make([]byte, f.Size)
			if _, err := io.ReadFull(f, stream); err != nil {
				return nil, errContainer
			}
			return stream, nil
		}
	}
	return nil, ErrOther
}

var errContainer = errors.New("its file is truncated or corrupt")
