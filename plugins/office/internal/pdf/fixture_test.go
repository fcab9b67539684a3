package pdf

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/guard"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

const file = "a.pdf"

// assemble numbers the objects from 1, and the first is the catalogue.
func assemble(objects ...string) string {
	var body, table strings.Builder
	body.WriteString("%PDF-1.7\n")
	for i, object := range objects {
		fmt.Fprintf(&table, "%010d 00000 n \n", body.Len())
		fmt.Fprintf(&body, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %[2]d /Root 1 0 R >>\nstartxref\n%[4]d\n%%%%EOF\n",
		body.String(), len(objects)+1, table.String(), body.Len())
}

func stream(content string) string {
	return fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content)
}

const (
	helvetica = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"
	inherited = "/MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >>"
)

// document has a page for each drawing. They inherit their size and their font.
func document(drawings ...string) string {
	objects, kids := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", helvetica}, ""
	for _, drawing := range drawings {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<< /Type /Page /Parent 2 0 R /Contents %d 0 R >>", len(objects)+2), stream(drawing))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d %s >>", kids, len(drawings), inherited)
	return assemble(objects...)
}

// at draws lines of text downwards from a point.
func at(x, y int, lines ...string) string {
	return fmt.Sprintf("BT /F 10 Tf 12 TL %d %d Td (%s) Tj ET\n", x, y, strings.Join(lines, ") Tj T* ("))
}

// form has a comment and most kinds of field on its first page, and a secret on its second.
func form() string {
	const widget = "/Type /Annot /Subtype /Widget /F 4 /P 4 0 R "
	button := func(on string) string { return "/AS /Off /AP << /N << /" + on + " 6 0 R /Off 6 0 R >> >>" }
	return assemble(
		"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [7 0 R 9 0 R 10 0 R 13 0 R 14 0 R] /DA (/F 10 Tf) /DR << /Font << /F 3 0 R >> >> >> >>",
		"<< /Type /Pages /Kids [4 0 R 5 0 R] /Count 2 "+inherited+" >>",
		helvetica,
		"<< /Type /Page /Parent 2 0 R /Annots [8 0 R 9 0 R 11 0 R 12 0 R 13 0 R 15 0 R] >>",
		"<< /Type /Page /Parent 2 0 R /Annots [14 0 R] >>",
		"<< /Subtype /Form /BBox [0 0 10 10] /Length 3 >>\nstream\nq Q\nendstream",
		"<< /T (person) /FT /Tx /Kids [8 0 R] >>",
		"<< "+widget+"/Parent 7 0 R /T (name) /MaxLen 20 /Rect [50 700 300 720] >>",
		"<< "+widget+"/FT /Btn /T (agree) /Rect [50 650 60 660] "+button("Ja")+" >>",
		"<< /FT /Btn /Ff 49152 /T (size) /Kids [11 0 R 12 0 R] >>",
		"<< "+widget+"/Parent 10 0 R /Rect [50 600 60 610] "+button("Small")+" >>",
		"<< "+widget+"/Parent 10 0 R /Rect [70 600 80 610] "+button("Large")+" >>",
		"<< "+widget+"/FT /Ch /Ff 131072 /T (land) /Opt [[(fr) (France)] (Peru)] /Rect [50 550 300 570] >>",
		"<< /Type /Annot /Subtype /Widget /FT /Tx /Ff 1 /T (pin) /V (secret) /Rect [50 700 300 720] >>",
		"<< /Type /Annot /Subtype /Text /T (Ada) /Contents (Sign here) /Rect [400 700 420 720] >>",
	)
}

type client struct {
	*sdktest.Client
	t *testing.T
}

func start(t *testing.T, files sdktest.Files) client {
	t.Helper()
	return client{sdktest.Start(t, &sdk.Plugin{
		Name: "office", Needs: sdk.Needs{Write: true},
		Tools: []sdk.Tool{EditTool(guard.Process)}, Formats: []sdk.Format{Format(cache.New(1 << 30))},
	}, files), t}
}

func (c client) read(r sdk.ReadRequest) sdk.Excerpt {
	c.t.Helper()
	c.Limits.Wait = 10 * time.Minute // Compiling the engine is slow under the race detector.
	e, err := c.Read(r)
	if err != nil {
		c.t.Fatal(err)
	}
	return e
}

func (c client) text(path, pages string) string {
	c.t.Helper()
	return strings.Join(c.read(sdk.ReadRequest{Path: path, Pages: pages}).Lines, "\n")
}

func (c client) edit(args sdktest.Args) string {
	c.t.Helper()
	args["path"] = file
	result, err := c.Call("edit_pdf", args)
	if err != nil {
		c.t.Fatal(err)
	}
	return result.Text
}

// shows checks that the pieces occur in order.
func shows(t *testing.T, text string, pieces ...string) {
	t.Helper()
	rest := text
	for _, piece := range pieces {
		var found bool
		if _, rest, found = strings.Cut(rest, piece); !found {
			t.Fatalf("%q is missing or out of order in\n%.2000s", piece, text)
		}
	}
}

func fails(t *testing.T, err error, code sdk.Code, words string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.Contains(sdk.AsError(err).Text(), words) {
		t.Errorf("got %v; want %s with %q", err, code, words)
	}
}
