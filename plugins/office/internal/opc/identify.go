package opc

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"

	"github.com/paddock-mcp/paddock/sdk"
)

// Kind is the application that a package belongs to.
type Kind int

// The kinds of package.
const (
	Word Kind = iota
	Workbook
	Slides
	OpenText
	OpenSpreadsheet
	OpenPresentation
)

var kinds = [...]struct {
	name, extension, oldExtension string
	// mediaTypes holds what the main part's content type may contain.
	mediaTypes []string
	// oldStreams holds the names that the binary format gives its main stream.
	oldStreams []string
}{
	Word:     {"a Word document", ".docx", ".doc", []string{"wordprocessingml", "ms-word"}, []string{"WordDocument"}},
	Workbook: {"an Excel workbook", ".xlsx", ".xls", []string{"spreadsheetml", "ms-excel"}, []string{"Workbook", "Book"}},
	Slides:   {"a PowerPoint presentation", ".pptx", ".ppt", []string{"presentationml", "ms-powerpoint"}, []string{"PowerPoint Document"}},

	OpenText:         {name: "an OpenDocument text", extension: ".odt", mediaTypes: []string{"opendocument.text"}},
	OpenSpreadsheet:  {name: "an OpenDocument spreadsheet", extension: ".ods", mediaTypes: []string{"opendocument.spreadsheet"}},
	OpenPresentation: {name: "an OpenDocument presentation", extension: ".odp", mediaTypes: []string{"opendocument.presentation"}},
}

func (k Kind) String() string { return kinds[k].name }

func passwordError() error {
	return sdk.Errorf(sdk.Unsupported, "the document is protected by a password").
		WithHint("ask the user to save a copy without the password")
}

func mislabelled(want Kind, is, hint string) error {
	return sdk.Errorf(sdk.Unsupported, "the file is not %s: it is %s", want, is).WithHint("%s", hint)
}

func saveAs(k Kind) string {
	return "open it in an office program and save it as " + kinds[k].extension
}

func renameTo(extension string) string {
	return "copy it to a name that ends in " + extension + ", and use that"
}

// notAPackage explains data that is no zip archive.
func notAPackage(data []byte, want Kind) error {
	start := data[:min(len(data), 512)]
	text := bytes.TrimLeft(start, "\uFEFF \t\r\n")
	switch {
	case len(data) == 0:
		return sdk.Errorf(sdk.Unsupported, "the file is empty, so it is not %s", want)
	case isCompoundFile(data):
		return compoundFileError(data, want)
	case bytes.HasPrefix(data, []byte("PK")):
		return sdk.Errorf(sdk.Unsupported, "the document is damaged: its zip archive is truncated or corrupt").
			WithHint("if it was downloaded or synced, get it again")
	case bytes.HasPrefix(text, []byte("%PDF-")):
		return mislabelled(want, "a PDF", renameTo(".pdf"))
	case bytes.HasPrefix(text, []byte(`{\rtf`)):
		return mislabelled(want, "RTF", saveAs(want))
	case bytes.HasPrefix(text, []byte("<")):
		return mislabelled(want, "HTML or XML", renameTo(".txt"))
	case bytes.IndexByte(start, 0) < 0:
		return mislabelled(want, "plain text", renameTo(".txt"))
	}
	return sdk.Errorf(sdk.Unsupported, "the file is damaged or is not %s: it is no zip archive", want)
}

func isCompoundFile(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"))
}

// compoundFileError tells apart the two uses of Microsoft's older container: the
// binary formats, and the wrapper around an encrypted package.
func compoundFileError(data []byte, want Kind) error {
	if hasStream(data, "EncryptedPackage") || hasStream(data, "EncryptionInfo") {
		return passwordError()
	}
	// The wanted kind goes first, because a document can embed the others.
	for _, k := range []Kind{want, Word, Slides, Workbook} {
		for _, stream := range kinds[k].oldStreams {
			switch {
			case !hasStream(data, stream):
			case k == Workbook:
				return sdk.Errorf(sdk.Unsupported, "the file is %s in the old binary format (.xls), which is read only under that extension", k).
					WithHint("to read it, %s; to edit it, %s", renameTo(".xls"), saveAs(k))
			default:
				return sdk.Errorf(sdk.Unsupported, "the file is %s in the old binary format (%s), which is not supported", k, kinds[k].oldExtension).
					WithHint("%s", saveAs(k))
			}
		}
	}
	return sdk.Errorf(sdk.Unsupported, "the file is in an old binary Office format, or is damaged or protected by a password").WithHint("%s", saveAs(want))
}

// hasStream looks for a name in a compound file's directory, whose entries are
// 128 bytes long, are aligned to that, and start with their name in UTF-16.
func hasStream(data []byte, name string) bool {
	var entry []byte
	for _, unit := range utf16.Encode([]rune(name + "\x00")) {
		entry = binary.LittleEndian.AppendUint16(entry, unit)
	}
	for at := 512; at < len(data); at += 128 {
		if bytes.HasPrefix(data[at:], entry) {
			return true
		}
	}
	return false
}

// noMainPart explains a zip archive that leads to no document.
func (p *Package) noMainPart(want Kind) error {
	if p.Has(ContentTypesPart) || p.Has(manifestPart) {
		return sdk.Errorf(sdk.Unsupported, "the document is damaged: its main part is missing")
	}
	return mislabelled(want, "a zip archive of something else", renameTo(".zip"))
}

// The parts that an OpenDocument file has in the place of relationships and content types.
const contentPart, mediaTypePart, manifestPart = "content.xml", "mimetype", "META-INF/manifest.xml"

// checkOpenDocument refuses an OpenDocument file that is encrypted, or is not what is wanted.
func (p *Package) checkOpenDocument(want Kind) error {
	// Neither part is needed to read it.
	manifest, _ := p.Bytes(manifestPart)
	declared, _ := p.Bytes(mediaTypePart)
	if bytes.Contains(manifest, []byte(":encryption-data")) {
		return passwordError()
	}
	if err := checkKind(string(declared), want); err != nil {
		return err
	}
	switch {
	case !p.Has(contentPart):
		return p.noMainPart(want)
	case want < OpenText:
		return mislabelled(want, "an OpenDocument file", saveAs(want))
	}
	return nil
}

// checkKind refuses a package whose media type is that of another kind.
func checkKind(declared string, want Kind) error {
	if strings.Contains(declared, "sheet.binary") {
		return mislabelled(want, "a binary workbook (.xlsb)", saveAs(Workbook))
	}
	for k, kind := range kinds {
		for _, mediaType := range kind.mediaTypes {
			if Kind(k) != want && strings.Contains(declared, mediaType) {
				return mislabelled(want, kind.name, renameTo(kind.extension))
			}
		}
	}
	return nil
}
