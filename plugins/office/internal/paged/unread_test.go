package paged

import (
	"strings"
	"testing"
)

func TestADocumentOfPicturesAloneIsUnread(t *testing.T) {
	for text, want := range map[string]bool{"[image]\n\n[image: page 2]": true, "## Slide 1\n\n[image]": true, "[image]\n\nSigned": false, "": false} {
		if got := unread(strings.Split(text, "\n")); (got != "") != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
