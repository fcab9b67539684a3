// Package opc opens and rewrites the zip packages that hold Word, Excel and
// PowerPoint documents, and opens OpenDocument's. Its errors are [sdk.Error]
// values, fit for a model.
package opc

import (
	"archive/zip"
	"bytes"
	"errors"
	"net/url"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// The limits on a package. The zip reader fails an entry that outgrows its
// declared size, so checking the declared sizes bounds the real ones.
const (
	MaxFileSize     = 100 << 20
	MaxUnpackedSize = 1 << 30
	maxParts        = 65_535
)

// ContentTypesPart lists the media types of the other parts.
const ContentTypesPart = "[Content_Types].xml"

// Package is an open document. Unless it is that of a [Draft], it is immutable and safe for concurrent use.
// Part names have no leading slash and match in any letter case.
type Package struct {
	// Main names the document, workbook or presentation part.
	Main string

	archive *zip.Reader
	parts   map[string]*zip.File
	// pending holds content that is read in the place of what is stored, and nil for a part that is gone.
	pending map[string][]byte
	// parsed is nil but in a [Draft], which reads its parts again after each step.
	parsed map[string]*xmltree.Node
}

// Open checks that data is a sound package of the wanted kind. If it is not, the
// error says what it is instead.
func Open(data []byte, want Kind) (*Package, error) {
	if err := checkSize(int64(len(data))); err != nil {
		return nil, err
	}
	if bytes.Count(data, []byte("PK\x01\x02")) > maxParts { // Counted first, since listing them is what takes memory.
		return nil, sdk.Errorf(sdk.TooLarge, "the document has more than %d parts", maxParts)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	// An old binary file can end with an embedded zip, which the reader would find.
	if isCompoundFile(data) || err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, notAPackage(data, want)
	}
	archive.RegisterDecompressor(zip.Deflate, inflate)
	p := &Package{archive: archive, parts: make(map[string]*zip.File, len(archive.File))}
	if err := p.index(); err != nil {
		return nil, err
	}
	if err := p.findMain(want); err != nil {
		return nil, err
	}
	return p, nil
}

func checkSize(size int64) error {
	if size > MaxFileSize {
		return sdk.Errorf(sdk.TooLarge, "the document has %.1f MB; the limit is %d MB", float64(size)/(1<<20), MaxFileSize>>20)
	}
	return nil
}

func (p *Package) index() error {
	var unpacked uint64
	for _, f := range p.archive.File {
		if unpacked += min(f.UncompressedSize64, MaxUnpackedSize+1); unpacked > MaxUnpackedSize {
			return sdk.Errorf(sdk.TooLarge, "the document unpacks to more than the limit of %d GB", MaxUnpackedSize>>30)
		}
		if f.Flags&1 != 0 {
			return passwordError()
		}
		p.parts[key(f.Name)] = f
	}
	return nil
}

func (p *Package) findMain(want Kind) error {
	rels, err := p.Rels("")
	if err != nil {
		return err
	}
	if p.Main = rels.First("officeDocument").Target; p.Main == "" {
		p.Main = p.Declared(".main+xml")
	}
	if p.Main == "" && (p.Has(contentPart) || p.Has(mediaTypePart) && p.Has(manifestPart)) {
		p.Main = contentPart
		return p.checkOpenDocument(want)
	}
	if !p.Has(p.Main) {
		return p.noMainPart(want)
	}
	return checkKind(p.ContentType(p.Main), want)
}

// key is the same for every spelling of a part's name.
func key(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// Has reports whether the package holds the part.
func (p *Package) Has(name string) bool {
	if content, ok := p.pending[key(name)]; ok {
		return content != nil
	}
	return name != "" && p.parts[key(name)] != nil
}

// Size is a part's unpacked size, and 0 if it is missing.
func (p *Package) Size(name string) int64 {
	if content, ok := p.pending[key(name)]; ok {
		return int64(len(content))
	}
	if f := p.parts[key(name)]; f != nil {
		return int64(f.UncompressedSize64)
	}
	return 0
}

// ContentType is the media type that the package declares for a part, or "".
func (p *Package) ContentType(name string) string {
	types, _ := p.Parse(ContentTypesPart) // Reading can do without it.
	for override := range types.All("ct:Override") {
		if key(override.Attr("PartName")) == key(name) {
			return override.Attr("ContentType")
		}
	}
	for fallback := range types.All("ct:Default") {
		if strings.HasSuffix(key(name), "."+strings.ToLower(fallback.Attr("Extension"))) {
			return fallback.Attr("ContentType")
		}
	}
	return ""
}

// Declared is the first part whose media type ends so, or "". It finds a part
// that its producer gave no relationship.
func (p *Package) Declared(typeSuffix string) string {
	types, _ := p.Parse(ContentTypesPart)
	for override := range types.All("ct:Override") {
		if name := p.resolve("", override.Attr("PartName")); strings.HasSuffix(override.Attr("ContentType"), typeSuffix) && p.Has(name) {
			return name
		}
	}
	return ""
}

// Damaged is the error for a part that cannot be read for the given reason.
func Damaged(part string, reason error) error {
	if _, explained := errors.AsType[*sdk.Error](reason); explained {
		return reason
	}
	if errors.Is(reason, xmltree.ErrDTD) {
		return sdk.Errorf(sdk.Unsupported, "part %s of the document cannot be read: %v", part, reason)
	}
	return sdk.Errorf(sdk.Unsupported, "the document is damaged: part %s cannot be read: %v", part, reason)
}
