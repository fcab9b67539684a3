package word

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// A composer turns Markdown into content for a document, in that document's own look.
// A new document starts as an empty one. The first failure is returned by finish.
type composer struct {
	*document
	pkg    *opc.Draft
	load   drawing.Loader
	styles *stylesheet
	lists  lists
	place
	err error

	pictures    map[string]drawing.Picture
	lastPicture int // the highest id of a drawing, once one is needed

	topics    []topic
	anchors   map[string]string // bookmarks, by the fragment that links to a heading
	bookmarks map[*markdown.Block]string
	// hasContents is set once a table of contents is written.
	hasContents bool

	footnotes footnotes
}

// A place is where content goes.
type place struct {
	part string
	root *xmltree.Node
	models
	// body, unless it is nil, is the look of body text that follows no new heading.
	body  *look
	width int // of the text, in twentieths of a point
	// tracked makes the content a tracked insertion.
	tracked bool
	// takesNotes is set where Word allows footnotes.
	takesNotes bool
}

func newComposer(d *document, pkg *opc.Draft, load drawing.Loader) *composer {
	return &composer{
		document: d, pkg: pkg, load: load, styles: &stylesheet{styles: d.styles, ids: map[string]string{}},
		pictures: map[string]drawing.Picture{}, anchors: map[string]string{}, bookmarks: map[*markdown.Block]string{},
	}
}

func (c *composer) fail(err error) { c.err = cmp.Or(c.err, err) }

// prepare stores the pictures of some blocks and sets their footnotes aside. It returns the blocks that are left.
func (c *composer) prepare(blocks []markdown.Block) []markdown.Block {
	pictures, err := drawing.StorePictures(c.pkg, path.Dir(c.pkg.Main), blocks, c.load)
	c.fail(err)
	c.pictures, c.footnotes.blocks, c.footnotes.numbers = pictures, map[int][]markdown.Block{}, map[int]int{}
	var body []markdown.Block
	for _, b := range blocks {
		switch {
		case len(b.Align) > maxSpan:
			c.fail(sdk.Errorf(sdk.InvalidArgument, "a table has %d columns; Word allows %d", len(b.Align), maxSpan))
		case b.Kind == markdown.Comment:
		case b.Note > 0:
			c.footnotes.blocks[b.Note] = append(c.footnotes.blocks[b.Note], b)
		default:
			body = append(body, b)
		}
	}
	if c.err != nil {
		return nil
	}
	c.nameHeadings(body)
	return body
}

// finish stores the notes, lists and styles that the content needs.
func (c *composer) finish() error {
	c.storeNotes()
	c.storeLists()
	if c.styles.added.Len() > 0 {
		part := c.side("styles", "")
		c.extend(part, c.styles.added.String())
	}
	if c.hasContents {
		c.setSetting(`<w:updateFields w:val="true"/>`, "w:updateFields")
	}
	return c.err
}

// side is [openSide]. The part's root is nil if that fails.
func (c *composer) side(kind, content string) sidePart {
	part, err := openSide(c.pkg, c.main.Root, kind, content)
	c.fail(err)
	return part
}

// extend adds XML to a part, as [inOrder] does.
func (c *composer) extend(part sidePart, xml string, later ...string) {
	if part.root != nil && xml != "" {
		splice(c.pkg, part.name, part.root, inOrder(part.root, xml, later...))
	}
}

// lateSettings is the end of the order in which Word wants a document's settings.
var lateSettings = strings.Fields(`w:updateFields w:hdrShapeDefaults w:footnotePr w:endnotePr w:compat w:docVars w:rsids m:mathPr w:attachedSchema
	w:themeFontLang w:clrSchemeMapping w:doNotIncludeSubdocsInStats w:doNotAutoCompressPictures w:forceUpgrade w:captions w:readModeInkLockDown
	w:smartTagType ?:schemaLibrary w:shapeDefaults w:doNotEmbedSmartTags w:decimalSymbol w:listSeparator w14:docId ?:docId ?:chartTrackingRefBased`)

// setSetting adds one of [lateSettings], unless the document has it.
func (c *composer) setSetting(xml, name string) {
	if part := c.side("settings", ""); part.root.Child(name) == nil {
		c.extend(part, xml, lateSettings[slices.Index(lateSettings, name):]...)
	}
}

// insertion is content as a tracked insertion if the place wants that. Without content it is
// the flag for a paragraph's mark or a row, or "".
func (c *composer) insertion(content string) string {
	if !c.tracked {
		return content
	}
	return fmt.Sprintf(`<w:ins w:id="%s" w:author="%s" w:date="%s"`, c.unusedID(), xmltree.Escape(c.author), c.now) + closed("w:ins", content)
}

// closed ends a start tag that has its attributes, and the element.
func closed(name, content string) string {
	if content == "" {
		return "/>"
	}
	return ">" + content + "</" + name + ">"
}

// enclosed is an element with content, or "" if there is none.
func enclosed(name, content string) string {
	if content == "" {
		return ""
	}
	return "<" + name + closed(name, content)
}
