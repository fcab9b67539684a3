package fonts

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"codeberg.org/go-fonts/dejavu/dejavuserif"

	"github.com/paddock-mcp/paddock/sdk"
)

func shape(t *testing.T, text string, rightToLeft bool) []Cluster {
	t.Helper()
	noDisk := func() []string {
		t.Errorf("%q needs the machine's fonts", text)
		return nil
	}
	clusters, err := NewSet(text, "", noDisk).Shape([]Piece{{Text: text}}, rightToLeft)
	if err != nil {
		t.Fatal(err)
	}
	return clusters
}

func TestVisualOrder(t *testing.T) {
	for _, c := range []struct {
		text        string
		rightToLeft bool
		want        []string // from the left
	}{
		{"a אב 12.5 b", false, []string{"a", " ", "1", "2", ".", "5", " ", "ב", "א", " ", "b"}},
		{"א ab 12.", true, []string{".", "a", "b", " ", "1", "2", " ", "א"}},
		{"(لا)", true, []string{")", "لا", "("}},
	} {
		var got []string
		for _, cluster := range VisualOrder(shape(t, c.text, c.rightToLeft)) {
			got = append(got, cluster.Text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestArabicLettersJoin(t *testing.T) {
	forms := map[Glyph]bool{}
	for _, c := range shape(t, "ببب ب", true) {
		forms[c.Glyphs[0]] = true
	}
	if len(forms) != 5 {
		t.Errorf("got %d glyphs; want a space and the letter's four forms", len(forms))
	}
}

func TestHanVariant(t *testing.T) {
	for text, want := range map[string]hanVariant{"销售额增长了": simplified, "銷售額增長了": traditional, "売上が増えた": japanese, "매출 增": korean} {
		if got := variantOf(text, ""); got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
	if variantOf("山", "zh-tw") != traditional || variantOf("山", "ja-jp") != japanese {
		t.Error("the language does not decide")
	}
}

func TestAnInstalledFontIsFoundAmongBadFiles(t *testing.T) {
	const onlyInSerif = "\U0001D434"
	folder := t.TempDir()
	if err := errors.Join(
		os.WriteFile(filepath.Join(folder, "a.ttf"), dejavuserif.TTF[:500], 0o644),
		os.Symlink("gone", filepath.Join(folder, "b.otf")),
		os.WriteFile(filepath.Join(folder, "c.TTF"), dejavuserif.TTF, 0o644),
	); err != nil {
		t.Fatal(err)
	}
	set := NewSet("", "", func() []string { return []string{"/missing", folder} })
	clusters, err := set.Shape([]Piece{{"a" + onlyInSerif, Style{Bold: true}}}, false)
	if err != nil {
		t.Fatal(err)
	}
	if own, found := clusters[0].Face, clusters[1].Face; own.Embolden || found.Name != "DejaVu Serif" || !found.Embolden || found.Outline(clusters[1].Glyphs[0]) == nil {
		t.Errorf("got the faces %+v and %+v", own, found)
	}
	if _, err := set.Shape([]Piece{{Text: "日"}}, false); !errors.Is(err, sdk.Unsupported) {
		t.Errorf("a character that no font has gave %v", err)
	}
}
