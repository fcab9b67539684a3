package opc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// MaxPartSize bounds a part that is held in memory whole. A larger one can still
// be streamed.
const MaxPartSize = 192 << 20

// maxKeptPart is the size up to which a draft keeps the tree of a part other than the main one.
const maxKeptPart = 1 << 20

// prologSize is how far into a part its root element must start.
const prologSize = 16 << 10

// Stream opens an XML part as UTF-8 without a byte order mark, whatever it is
// stored in. It refuses a part with a DTD.
func (p *Package) Stream(name string) (io.ReadCloser, error) {
	stored, err := p.open(name)
	if err != nil {
		return nil, err
	}
	text, err := asUTF8(stored, int(min(p.Size(name), prologSize)))
	if err != nil {
		stored.Close()
		return nil, Damaged(name, err)
	}
	return struct {
		io.Reader
		io.Closer
	}{text, stored}, nil
}

func (p *Package) open(name string) (io.ReadCloser, error) {
	if !p.Has(name) {
		return nil, Damaged(name, errors.New("it is missing"))
	}
	if content, ok := p.pending[key(name)]; ok {
		return io.NopCloser(bytes.NewReader(content)), nil
	}
	stored, err := p.parts[key(name)].Open()
	if err != nil {
		return nil, Damaged(name, err)
	}
	return stored, nil
}

// Bytes is the content of a part of any type, exactly as stored.
func (p *Package) Bytes(name string) ([]byte, error) {
	var data bytes.Buffer
	err := p.copyTo(&data, name, p.open)
	return data.Bytes(), err
}

// Read is all of [Package.Stream].
func (p *Package) Read(name string) ([]byte, error) {
	var data bytes.Buffer
	err := p.copyTo(&data, name, p.Stream)
	return data.Bytes(), err
}

// Parse returns the root element of an XML part.
func (p *Package) Parse(name string) (*xmltree.Node, error) {
	if root := p.parsed[key(name)]; root != nil {
		return root, nil
	}
	var source strings.Builder
	if err := p.copyTo(&source, name, p.Stream); err != nil {
		return nil, err
	}
	root, err := xmltree.Parse(source.String())
	switch {
	case errors.Is(err, xmltree.ErrTooLarge):
		return nil, sdk.Errorf(sdk.TooLarge, "part %s of the document is too large to read: %v", name, err)
	case err != nil:
		return nil, Damaged(name, err)
	case p.parsed != nil && (name == p.Main || source.Len() < maxKeptPart):
		p.parsed[key(name)] = root
	}
	return root, nil
}

// ParseOptional is like [Package.Parse], but a part that is missing or empty
// gives a nil root and no error.
func (p *Package) ParseOptional(name string) (*xmltree.Node, error) {
	if p.Size(name) == 0 {
		return nil, nil
	}
	return p.Parse(name)
}

type buffer interface {
	io.Writer
	Grow(int)
}

func (p *Package) copyTo(to buffer, name string, open func(string) (io.ReadCloser, error)) error {
	size := p.Size(name)
	if size > MaxPartSize {
		return sdk.Errorf(sdk.TooLarge, "part %s of the document unpacks to %d MB; the limit for one part is %d MB", name, size>>20, MaxPartSize>>20)
	}
	from, err := open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	to.Grow(int(size) + bytes.MinRead)
	if _, err := io.Copy(to, from); err != nil {
		return Damaged(name, err)
	}
	return nil
}

var (
	declaredEncoding = regexp.MustCompile(`^(<\?xml[^>]*?encoding\s*=\s*["'])([^"']*)`)
	prolog           = regexp.MustCompile(`^(?s:\s|<\?.*?\?>|<!--.*?-->)*`)
)

// asUTF8 decodes XML, corrects its declaration to match, and checks that nothing
// but the root element follows the prolog.
func asUTF8(stored io.Reader, sizeHint int) (io.Reader, error) {
	buffered := bufio.NewReaderSize(stored, 256)
	start, _ := buffered.Peek(256) // A read that fails here fails again below.
	var text io.Reader = buffered
	if e := encodingOf(start); e != nil {
		text = e.NewDecoder().Reader(buffered)
	}
	read := bytes.NewBuffer(make([]byte, 0, sizeHint+bytes.MinRead))
	if _, err := read.ReadFrom(io.LimitReader(text, prologSize)); err != nil {
		return nil, err
	}
	head := bytes.TrimPrefix(read.Bytes(), []byte("\uFEFF"))
	if m := declaredEncoding.FindSubmatch(head); m != nil && !strings.EqualFold(string(m[2]), "UTF-8") {
		head = declaredEncoding.ReplaceAll(head, []byte("${1}UTF-8"))
	}
	switch root := head[len(prolog.Find(head)):]; {
	case bytes.HasPrefix(root, []byte("<!DOCTYPE")):
		return nil, xmltree.ErrDTD
	case len(root) < 2 || root[0] != '<' || root[1] == '!' || root[1] == '?':
		return nil, errors.New("it is not XML")
	}
	return io.MultiReader(bytes.NewReader(head), text), nil
}

// encodingOf is the encoding of XML that starts so, and nil for UTF-8.
func encodingOf(start []byte) encoding.Encoding {
	switch string(start[:min(len(start), 2)]) {
	case "\xff\xfe", "<\x00":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "\xfe\xff", "\x00<":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	// A declaration that could be read as ASCII is not in UTF-16, whatever it says.
	if m := declaredEncoding.FindSubmatch(start); m != nil && !bytes.HasPrefix(bytes.ToLower(m[2]), []byte("utf")) {
		if e, err := htmlindex.Get(string(m[2])); err == nil {
			return e
		}
	}
	return nil
}
