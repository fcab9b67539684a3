package tools

import (
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/paddock-mcp/paddock/sdk"
)

// binaryKinds are the formats that a name alone promises, each with what to do
// instead. Extensions that text files use too, such as .key, .dot, .pot and .pub,
// are left to [refuseByContent].
var binaryKinds = slices.Concat(documentKinds, mediaKinds)

type binaryKind struct{ extensions, hint string }

func (k binaryKind) has(name string) bool {
	return slices.Contains(strings.Fields(k.extensions), extension(name))
}

var documentKinds = []binaryKind{
	{".doc .dotx .dotm .odt .ott .odm .sxw .pages .wpd .wps .hwp .hwpx .epub .mobi .azw3 .xps .oxps .djvu",
		"write a .docx or a .pdf, which an office program can save in that format"},
	{".xls .xlt .xlsb .xltx .xltm .xla .xlam .ods .ots .sxc .numbers .dbf .parquet",
		"write a .xlsx or a .csv, which an office program can save in that format"},
	{".ppt .pps .ppsx .ppsm .potx .potm .ppam .odp .otp .sxi .keynote",
		"write a .pptx, which an office program can save in that format"},
}

var mediaKinds = []binaryKind{
	{".png .apng .jpg .jpeg .jfif .jp2 .jxl .gif .webp .bmp .tif .tiff .heic .heif .avif .ico .icns .tga .psd .xcf .dng .emf .wmf .svgz .odg .otg .vsd .vsdx",
		"write a .svg, which a command can convert"},
	{".zip .7z .rar .tar .gz .tgz .bz2 .tbz2 .xz .txz .zst .lz4 .lzma .cab .jar .war .whl .apk .ipa .deb .rpm .dmg .iso",
		"write the files that go into it, and pack them with a command"},
	{".mp3 .m4a .aac .wav .aif .aiff .flac .ogg .opus .wma .mid .mp4 .m4v .mov .avi .mkv .webm .wmv .mpg .mpeg " +
		".ttf .ttc .otf .woff .woff2 .sqlite .sqlite3 .mdb .accdb .odb .odf .one .mpp .exe .dll .dylib .wasm .pyc",
		"a command may be able to make it"},
}

// isOpaque reports whether a file is a document that only its format can change.
func isOpaque(c *sdk.Call, name string) bool { return c.HasFormat(name) && !c.HasTextFormat(name) }

// refuseByName returns an error if a file is named for a binary format, which
// text would only pose as. A plugin's [sdk.Format] has to be tried first.
func refuseByName(name string) error {
	for _, kind := range binaryKinds {
		if kind.has(name) {
			return sdk.Errorf(sdk.Unsupported, "%s: Paddock cannot write %s files", name, extension(name)).WithHint("%s", kind.hint)
		}
	}
	return nil
}

// refuseByContent returns an error if a binary file starts like a known format,
// whatever its name.
func refuseByContent(name string, start []byte) error {
	kind := mimetype.Detect(start)
	if kind.Parent() == nil || strings.HasPrefix(kind.String(), "text/") {
		return nil
	}
	return sdk.Errorf(sdk.Unsupported, "%s is a binary file (%s), which Paddock cannot write", name, kind).
		WithHint("choose another name, or delete_path it first to put text in its place")
}
