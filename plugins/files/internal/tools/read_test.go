package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
	"github.com/paddock-mcp/paddock/sdk"
)

func TestReadFile(t *testing.T) {
	h := start(t, files{"a": numbered(5), "empty": "", "old": "caf\xe9\r\n", "wide": "\xff\xfe\xe9\x00"})
	h.replies("read_file", args{"path": "a", "offset": 2, "limit": 2},
		"~/a: lines 2-3 of 5\n2\trow 2\n3\trow 3\n[paddock: 2 more lines; read_file offset=4]")
	h.replies("read_file", args{"path": "~/a", "offset": -1}, "~/a: lines 5-5 of 5\n5\trow 5")
	h.replies("read_file", args{"path": "a", "offset": 9}, "~/a: there is no line 9; it has 5 lines")
	h.replies("read_file", args{"path": "empty"}, "~/empty: lines 0-0 of 0 (it is empty)")
	h.replies("read_file", args{"path": "old"}, "~/old: lines 1-1 of 1 (encoding guessed, on little evidence: Windows-1252)\n1\tcafé")
	h.replies("read_file", args{"path": "wide"}, "~/wide: lines 1-1 of 1 (UTF-16LE)\n1\té")
}

func TestWhatCannotBeReadFailsAtOnce(t *testing.T) {
	h := start(t, files{"notes/report.md": "", "notes/secrets": "", "a.out": "\x7fELF\x00\x01", "bad.png": "\x89PNG\r\n\x1a\nxx"})
	h.Denied = []string{"notes/secrets"}
	must(t, syscall.Mkfifo(h.Path("fifo"), 0o600))
	must(t, os.Symlink("nowhere", h.Path("dangling")))
	h.fails("read_file", args{"path": "fifo"}, sdk.Unsupported)
	h.fails("edit_file", args{"path": "fifo", "old_string": "a", "new_string": "b"}, sdk.Unsupported)
	h.fails("grep", args{"path": "fifo", "query": "a"}, sdk.Unsupported)
	h.fails("read_file", args{"path": "a.out"}, sdk.Unsupported, "binary")
	h.fails("read_file", args{"path": "bad.png"}, sdk.Unsupported, "damaged")
	h.fails("read_file", args{"path": "notes"}, sdk.InvalidArgument, "list_dir")
	h.fails("read_file", args{"path": "notes/report.md", "pages": "1"}, sdk.InvalidArgument, "offset")
	h.fails("read_file", args{"path": "dangling"}, sdk.NotFound, "link to nowhere")
	for _, slip := range []string{"notes/reprot.md", "notes/report.txt", "notes/report", "note/report.md"} {
		h.fails("read_file", args{"path": slip}, sdk.NotFound, "~/"+slip, "the nearest name is ~/notes/report.md")
	}
	if _, err := h.Call("read_file", args{"path": "notes/secret"}); sdk.AsError(err).Hint != "" {
		t.Errorf("a denied name was suggested: %s", sdk.AsError(err).Hint)
	}
}

func TestPagingWithinTheOutputLimitLosesNoLine(t *testing.T) {
	h := start(t, files{"a": numbered(900), "long": strings.Repeat("x", 1900) + "\nnext\n"})
	h.Limits.MaxOutputChars = 1500
	var got strings.Builder
	for offset := "1"; offset != ""; {
		page := h.ok("read_file", args{"path": "a", "offset": offset})
		for _, row := range regexp.MustCompile(`(?m)^\d+\t(.*)$`).FindAllStringSubmatch(page, -1) {
			got.WriteString(row[1] + "\n")
		}
		_, offset, _ = strings.Cut(strings.TrimSuffix(page, "]"), "offset=")
	}
	if got.String() != numbered(900) {
		t.Errorf("the pages add up to %q", got.String())
	}
	h.mentions(h.ok("read_file", args{"path": "a", "offset": -400}), "\n900\trow 900\n", "offset=-400 limit=")
	h.mentions(h.ok("read_file", args{"path": "long"}), "lines 1-1 of 2", "x… [cut", "offset=2")
}

func TestTheTailOfAHugeFileSaysHowItIsNumbered(t *testing.T) {
	h := start(t, files{"log": numbered(5000)})
	f, err := os.OpenFile(h.Path("log"), os.O_WRONLY, 0)
	must(t, err)
	defer f.Close()
	_, err = f.WriteAt([]byte("\na\nb\nc"), text.CountLimit)
	must(t, err)
	h.mentions(h.ok("read_file", args{"path": "log", "offset": -3, "limit": 2}),
		"~/log: lines 1-2 (numbered from line 3 before the end", "\n1\ta\n2\tb\n", "offset=-1]")
	h.replies("read_file", args{"path": "log", "limit": 1}, "~/log: lines 1-1\n1\trow 1\n[paddock: more follows; read_file offset=2]")
	h.fails("edit_file", args{"path": "log", "old_string": "a", "new_string": "b"}, sdk.TooLarge, "64 MB")
}

func TestReadFilesSharesTheLimit(t *testing.T) {
	h := start(t, files{"short": "hi\n", "a": numbered(2000), "b": numbered(2000)})
	h.Limits.MaxOutputChars = 10_000
	reply := h.ok("read_files", args{"paths": []string{"a", "gone", "short", "b"}})
	h.mentions(reply, "\n\ngone: not_found: ~/gone", "\n\n~/short: lines 1-1 of 1\n1\thi\n\n~/b: lines 1-")
	if strings.Count(reply, "\trow 300\n") != 2 {
		t.Errorf("the long files did not get what the others left over:\n%s", reply)
	}
}

func TestImagesFitInOneReply(t *testing.T) {
	h := start(t, nil)
	var paths []string
	for _, size := range []image.Point{{900, 800}, {9000, 10}, {800, 700}} {
		img := image.NewNRGBA(image.Rectangle{Max: size})
		_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
		var data bytes.Buffer
		must(t, png.Encode(&data, img))
		paths = append(paths, fmt.Sprint(size.X, ".png"))
		must(t, os.WriteFile(h.Path(paths[len(paths)-1]), data.Bytes(), 0o644))
	}
	result, err := h.Call("read_files", args{"paths": paths})
	must(t, err)
	encoded, _ := json.Marshal(result)
	if len(result.Images) != 3 || len(encoded) > 900_000 || strings.Count(result.Text, "shrunk") != 3 {
		t.Errorf("%d images in %d bytes: %s", len(result.Images), len(encoded), result.Text)
	}
}

func TestOldOfficeFormatsAreNamed(t *testing.T) {
	h := start(t, files{"old.XLS": "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00", "notes.doc": "plain"})
	h.fails("read_file", args{"path": "old.XLS"}, sdk.Unsupported, "old binary Office format", ".xlsx")
	h.mentions(h.ok("read_file", args{"path": "notes.doc"}), "1\tplain")
}
