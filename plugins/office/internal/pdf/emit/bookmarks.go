package emit

import "fmt"

// Place is a height on a page, to which a link or a bookmark leads.
type Place struct {
	Page *Page
	Y    float64
}

func (p Place) destination() string {
	return fmt.Sprintf("/Dest[%s/XYZ null %.2f null]", p.Page.ref, p.Page.Height-p.Y)
}

type bookmark struct {
	title    string
	level    int
	place    Place
	children []*bookmark
}

// Bookmark adds an entry to the outline, below the last one of a lesser level.
func (d *Document) Bookmark(title string, level int, at Place) {
	siblings := &d.bookmarks
	for len(*siblings) > 0 && (*siblings)[len(*siblings)-1].level < level {
		siblings = &(*siblings)[len(*siblings)-1].children
	}
	*siblings = append(*siblings, &bookmark{title: title, level: level, place: at})
}

// putBookmarks gives the catalog's entry.
func (d *Document) putBookmarks() string {
	if len(d.bookmarks) == 0 {
		return ""
	}
	root := d.reserve()
	children, _ := d.putChildren(root, d.bookmarks)
	return "/Outlines " + d.put(root, "<</Type/Outlines%s>>", children).String()
}

// putChildren gives their parent's entries, and counts them with their descendants.
func (d *Document) putChildren(parent ref, children []*bookmark) (entries string, count int) {
	if len(children) == 0 {
		return "", 0
	}
	first := ref(len(d.offsets) + 1)
	for range children {
		d.reserve()
	}
	last := ref(len(d.offsets))
	for i, b := range children {
		self := first + ref(i)
		links, below := d.putChildren(self, b.children)
		if self > first {
			links += fmt.Sprint("/Prev ", self-1)
		}
		if self < last {
			links += fmt.Sprint("/Next ", self+1)
		}
		d.put(self, "<</Title<FEFF%s>/Parent %s%s%s>>", hexUTF16(b.title), parent, links, b.place.destination())
		count += 1 + below
	}
	return fmt.Sprintf("/First %s/Last %s/Count %d", first, last, count), count
}
