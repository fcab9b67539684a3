// Command paddock-office is the Paddock plugin for office documents, PDF files and mail.
package main

import (
	"runtime/debug"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/guard"
	"github.com/paddock-mcp/paddock/plugins/office/internal/mail"
	"github.com/paddock-mcp/paddock/plugins/office/internal/odf"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf"
	"github.com/paddock-mcp/paddock/plugins/office/internal/query"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet"
	"github.com/paddock-mcp/paddock/plugins/office/internal/slides"
	"github.com/paddock-mcp/paddock/plugins/office/internal/word"
	"github.com/paddock-mcp/paddock/sdk"
)

const cacheSize = 128 << 20

func main() {
	// A large workbook fills most of the heap, which should not double before it is
	// collected, and the guard should not take garbage for a document's memory.
	debug.SetGCPercent(60)
	debug.SetMemoryLimit(guard.ProcessMemory * 2 / 3)
	sdk.Main(plugin(guard.Process))
}

func plugin(g guard.Guard) *sdk.Plugin {
	converted := cache.New(cacheSize)
	return &sdk.Plugin{
		Name:   "office",
		Needs:  sdk.Needs{Write: true},
		WarmUp: pdf.WarmUp,
		Tools:  []sdk.Tool{sheet.EditTool(g), pdf.EditTool(g), paged.EditTool(g, word.Type, slides.Type), query.Tool(g, converted)},
		Formats: []sdk.Format{
			g.Format(word.Type.Format(converted)),
			g.Format(sheet.Format(converted)),
			g.Format(slides.Type.Format(converted)),
			g.Format(pdf.Format(converted)),
			g.Format(mail.Format(converted)),
			g.Format(readOnly(".odt", odf.Text.Format(converted), ".docx")),
			g.Format(readOnly(".dotx", word.Type.Format(converted), ".docx")),
			g.Format(readOnly(".odp", odf.Presentation.Format(converted), ".pptx")),
			g.Format(readOnly(".potx", slides.Type.Format(converted), ".pptx")),
			g.Format(readOnly(".ods", sheet.Format(converted), ".xlsx")),
			g.Format(readOnly(".xls", sheet.Format(converted), ".xlsx")),
			g.Format(readOnly(".xltx", sheet.Format(converted), ".xlsx")),
		},
	}
}
