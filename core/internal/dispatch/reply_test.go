package dispatch

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/sdk"
)

func TestTextIsCutOnACharacterAndSaysHowMuchWent(t *testing.T) {
	got := bound(sdk.Result{Text: strings.Repeat("é", 15)}, []string{"[note]"}, 10).Text
	if !strings.HasPrefix(got, strings.Repeat("é", 10)+"\n[paddock: cut 10 bytes") || !strings.HasSuffix(got, "\n[note]") {
		t.Errorf("got %q", got)
	}
	if got := bound(sdk.Result{Text: "0123456789ab", Fitted: true}, nil, 10).Text; got != "0123456789ab" {
		t.Errorf("a fitted text became %q", got)
	}
}

func TestNoReplyPassesOneMegabyte(t *testing.T) {
	image := sdk.Image{MIME: "image/png", Data: append([]byte(png), make([]byte, 500_000)...)}
	for _, unit := range []string{"x", "<", "\x01", "\"", "\xffx", "\u2028", "😀"} {
		reply := bound(sdk.Result{Text: strings.Repeat(unit, 1_100_000), Fitted: true, Images: []sdk.Image{image, image}}, nil, 100)
		encoded, err := json.Marshal(reply)
		if err != nil || len(encoded) > 1_000_000 || !utf8.ValidString(reply.Text) {
			t.Errorf("%q: %d bytes, %v", unit, len(encoded), err)
		}
		if len(reply.Images) != 1 || !strings.Contains(reply.Text, "left out an image") {
			t.Errorf("%q: %d images", unit, len(reply.Images))
		}
	}
}

func TestAHintSurvivesALongMessage(t *testing.T) {
	got := errorResult(sdk.Errorf(sdk.NotFound, "%s", strings.Repeat("x", 50_000)).WithHint("this way"), 3000).Text
	if len(got) > 3300 || !strings.HasSuffix(got, "\nhint: this way") {
		t.Errorf("got %d bytes that end %q", len(got), got[len(got)-40:])
	}
}

func TestNotesLeaveJSONValid(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":1}`: `{"a":1,"notes":["n"]}`,
		`{}`:      `{"notes":["n"]}`,
		`f() {}`:  "f() {}\nn",
	} {
		if got := withNotes(text, []string{"n"}); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

const png = "\x89PNG\r\n\x1a\n"

func TestAnImageIsWhatItsTypeSays(t *testing.T) {
	reply := bound(sdk.Result{Images: []sdk.Image{{MIME: "image/jpeg", Data: []byte(png)}, {MIME: "image/png", Data: []byte("<svg/>")}}}, nil, 100)
	if len(reply.Images) != 1 || reply.Images[0].MIME != "image/png" || !strings.Contains(reply.Text, "left out an image") {
		t.Errorf("got %+v", reply)
	}
}
