package fonts

import (
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"codeberg.org/go-fonts/dejavu/dejavusansbold"
	"codeberg.org/go-fonts/dejavu/dejavusansboldoblique"
	"codeberg.org/go-fonts/dejavu/dejavusansmono"
	"codeberg.org/go-fonts/dejavu/dejavusansoblique"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/font/opentype/tables"
	"github.com/go-text/typesetting/fontscan"
)

// A source is a font that could be used. Its characters, and the font itself, are
// read when they are first needed, and are nil if they cannot be.
type source struct {
	font.Description
	bitmaps, variable bool
	characters        func() font.Cmap
	load              func() *font.Font
}

func (s *source) has(r rune) bool {
	characters := s.characters()
	if characters == nil {
		return false
	}
	glyph, ok := characters.Lookup(r)
	return ok && glyph != 0
}

var (
	regular    = embed(dejavusans.TTF, "DejaVu Sans", Style{})
	bold       = embed(dejavusansbold.TTF, "DejaVu Sans", Style{Bold: true})
	italic     = embed(dejavusansoblique.TTF, "DejaVu Sans", Style{Italic: true})
	boldItalic = embed(dejavusansboldoblique.TTF, "DejaVu Sans", Style{Bold: true, Italic: true})
	mono       = embed(dejavusansmono.TTF, "DejaVu Sans Mono", Style{})
)

func embed(file []byte, family string, style Style) *source {
	s := &source{Description: font.Description{Family: family, Aspect: font.Aspect{Weight: style.weight()}}}
	if style.Italic {
		s.Aspect.Style = font.StyleItalic
	}
	s.load = sync.OnceValue(func() *font.Font {
		face, err := font.ParseTTF(bytes.NewReader(file))
		if err != nil {
			panic(err) // The file is embedded.
		}
		return face.Font
	})
	s.characters = func() font.Cmap { return s.load().Cmap }
	return s
}

// embedded lists the embedded fonts for a style. The later ones have more characters.
func embedded(s Style) []*source {
	switch {
	case s.Mono:
		return []*source{mono, regular}
	case s.Bold && s.Italic:
		return []*source{boldItalic, bold, regular}
	case s.Bold:
		return []*source{bold, regular}
	case s.Italic:
		return []*source{italic, regular}
	}
	return []*source{regular}
}

// SystemFolders lists the folders of the machine's fonts.
func SystemFolders() []string {
	folders, _ := fontscan.DefaultFontDirectories(log.New(io.Discard, "", 0)) // It fails if there are none.
	// Here macOS keeps the fonts that it downloads.
	assets, _ := filepath.Glob("/System/Library/AssetsV2/com_apple_MobileAsset_Font*")
	return append(folders, assets...)
}

// scan describes the fonts in and below the folders. Unlike fontscan's index, it
// passes over a file that cannot be opened, as some cannot in the fence.
func scan(folders []string) []*source {
	var found []*source
	seen := map[string]bool{}
	for _, folder := range folders {
		_ = filepath.WalkDir(folder+"/", func(path string, _ fs.DirEntry, _ error) error { // The slash follows a link.
			if !seen[path] && slices.Contains([]string{".ttf", ".otf", ".ttc", ".otc"}, strings.ToLower(filepath.Ext(path))) {
				seen[path] = true
				withFonts(path, func(index int, tables *opentype.Loader) {
					if s := describe(path, index, tables); s != nil {
						found = append(found, s)
					}
				})
			}
			return nil
		})
	}
	return found
}

// withFonts visits the fonts of a file, which are none if it cannot be read.
func withFonts(path string, visit func(index int, tables *opentype.Loader)) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	all, _ := opentype.NewLoaders(file)
	for index, tables := range all {
		visit(index, tables)
	}
}

// describe is nil for a font whose glyphs cannot be put in a PDF.
func describe(path string, index int, l *opentype.Loader) *source {
	has := func(tags ...string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return l.HasTable(opentype.MustNewTag(tag)) })
	}
	s := &source{bitmaps: has("sbix", "CBDT"), variable: has("fvar")}
	s.Description, _ = font.Describe(l, nil)
	// A leading dot marks macOS's own fonts. The other two have a stand-in for every character.
	if name := font.NormalizeFamily(s.Family); strings.HasPrefix(name, ".") || strings.Contains(name, "lastresort") || strings.Contains(name, "blank") {
		return nil
	}
	if !s.bitmaps && (!has("glyf", "CFF ", "CFF2") || has("COLR", "SVG ") || forbidsEmbedding(l)) {
		return nil
	}
	s.characters, s.load = lazily(path, index, characters), lazily(path, index, font.NewFont)
	return s
}

// forbidsEmbedding reads the licence that the font states in the field fsType.
func forbidsEmbedding(l *opentype.Loader) bool {
	const fsType, usage, restricted = 8, 0xF, 0x2
	os2, _ := l.RawTable(opentype.MustNewTag("OS/2"))
	return len(os2) >= fsType+2 && binary.BigEndian.Uint16(os2[fsType:])&usage == restricted
}

func lazily[T any](path string, index int, read func(*opentype.Loader) (T, error)) func() T {
	return sync.OnceValue(func() (value T) {
		withFonts(path, func(i int, l *opentype.Loader) {
			if i != index {
				return
			}
			if v, err := read(l); err == nil {
				value = v
			}
		})
		return value
	})
}

func characters(l *opentype.Loader) (font.Cmap, error) {
	raw, err := l.RawTable(opentype.MustNewTag("cmap"))
	if err != nil {
		return nil, err
	}
	table, _, err := tables.ParseCmap(raw)
	if err != nil {
		return nil, err
	}
	cmap, _, err := font.ProcessCmap(table, tables.FPNone)
	return cmap, err
}
