package drawing

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/sdk"
)

// Namespace is that of the a: prefix.
const Namespace = "http://schemas.openxmlformats.org/drawingml/2006/main"

// EMU converts points to the unit of DrawingML.
func EMU(points float64) int { return int(points * 12700) }

// A Loader gives the image that a Markdown document refers to.
type Loader func(ref string) (markdown.Image, error)

// Picture is an image that is stored in a new package.
type Picture struct {
	Part          string
	Width, Height float64 // in points, at 96 pixels to the inch
}

// Fit is the picture's size, scaled by at most zoom to lie within a box.
func (p Picture) Fit(width, height, zoom float64) (float64, float64) {
	scale := min(zoom, width/p.Width, height/p.Height)
	return p.Width * scale, p.Height * scale
}

// A Store is a package that takes new parts: an [opc.Builder] or an [opc.Draft].
type Store interface {
	FreeName(pattern string) string
	Add(name, contentType string, content []byte)
}

// StorePictures adds each image that the blocks refer to, once, under a folder of
// the package. It returns them by reference.
func StorePictures(b Store, folder string, blocks []markdown.Block, load Loader) (map[string]Picture, error) {
	pictures, size := map[string]Picture{}, 0
	for _, block := range blocks {
		for _, span := range block.AllSpans() {
			if _, stored := pictures[span.Image]; stored || span.Image == "" {
				continue
			}
			image, err := load(span.Image)
			if err != nil {
				return nil, err
			}
			if size += len(image.Data); size > opc.MaxFileSize {
				return nil, sdk.Errorf(sdk.TooLarge, "the images come to more than a document's limit of %d MB", opc.MaxFileSize>>20)
			}
			part := b.FreeName(path.Join(folder, "media/image%d."+image.Format))
			b.Add(part, "image/"+image.Format, image.Data)
			pictures[span.Image] = Picture{part, float64(image.Width) * 0.75, float64(image.Height) * 0.75}
		}
	}
	return pictures, nil
}

// LinkTarget is a link's address as a relationship must have it. It is "" for
// one that Office would take for damage, or that would start a program.
func LinkTarget(address string) string {
	var escaped strings.Builder
	for _, c := range []byte(address) {
		if c <= ' ' || strings.IndexByte("\"<>\\^`{|}\x7f", c) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	u, err := url.Parse(escaped.String())
	switch {
	case err != nil || escaped.Len() > 2083 || strings.HasPrefix(address, "#"):
		return ""
	case slices.Contains([]string{"http", "https", "ftp"}, u.Scheme) && u.Hostname() != "",
		u.Scheme == "mailto" && strings.Contains(u.Opaque, "@"),
		slices.Contains([]string{"", "file", "tel"}, u.Scheme):
		return escaped.String()
	}
	return ""
}
