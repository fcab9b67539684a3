package tools

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

func stored(t *testing.T, encoding, content string) string {
	t.Helper()
	e, err := charset.Lookup(encoding)
	must(t, err)
	raw, err := e.Encode(content)
	must(t, err)
	return string(raw)
}

const (
	japanese = "明日の会議は午前十時から第二会議室で行います。ソフトの表を持ってきてください。"
	russian  = "Завтра совещание начнётся в десять часов во втором зале. Возьмите документы."
)

func TestEveryToolWorksInTheFilesEncoding(t *testing.T) {
	for _, c := range []struct{ encoding, line, word, other string }{
		{"Shift_JIS", japanese, "会議室", "能力"},
		{"EUC-JP", japanese, "会議室", "能力"},
		{"GB18030", "明天的会议上午十点在第二会议室举行，请大家带上自己的文件和电脑。", "电脑", "钥匙"},
		{"Big5", "明天的會議上午十點在第二會議室舉行，請大家帶上自己的文件和電腦。許功蓋", "電腦", "書本"},
		{"EUC-KR", "내일 회의는 오전 열 시에 제이 회의실에서 시작합니다. 서류를 가지고 오세요.", "서류", "열쇠"},
		{"Windows-1251", russian, "документы", "ключи"},
		{"KOI8-R", russian, "документы", "ключи"},
		{"Windows-1250", "Jutrzejsze spotkanie zacznie się o dziesiątej. Proszę przynieść wszystkie dokumenty, które są potrzebne.", "które są", "jeśli są"},
		{"Windows-1252", "Le rendez-vous est fixé à dix heures, près de l’hôtel. N’oubliez pas le dossier.", "hôtel", "café"},
	} {
		t.Run(c.encoding, func(t *testing.T) {
			content := numbered(20_000) + "a\\b\r\n" + c.line + "\r\n"
			h := start(t, files{"p/f": stored(t, c.encoding, content)})
			remark := "(encoding guessed: " + c.encoding + ")"
			h.mentions(h.ok("read_file", args{"path": "p/f", "offset": -1}), remark, "20002\t"+c.line)
			h.mentions(h.ok("grep", args{"query": ".*" + strings.ToUpper(c.word), "regex": true, "ignore_case": true, "context": 1}),
				"~/p/f-20001-a\\b\n~/p/f:20002:"+c.line+"\n", "guessed for ~/p/f ("+c.encoding+")")

			h.mentions(h.ok("edit_file", args{"path": "p/f", "edits": []args{
				{"old_string": `\`, "new_string": "/", "replace_all": true}, {"old_string": c.word, "new_string": c.other},
			}}), remark)
			h.mentions(h.ok("apply_patch", args{"patch": "--- p/f\n+++ p/f\n@@\n a/b\n+" + c.line + "\n"}), remark)
			h.mentions(h.ok("write_file", args{"path": "p/f", "content": c.word, "mode": "append"}), remark)
			h.fails("write_file", args{"path": "p/f", "content": "😀", "mode": "append"}, sdk.InvalidArgument, "cannot hold '😀'")
			want := numbered(20_000) + "a/b\r\n" + c.line + "\r\n" + strings.Replace(c.line, c.word, c.other, 1) + "\r\n" + c.word
			if h.File("p/f") != stored(t, c.encoding, want) {
				t.Errorf("the file ends in %q", h.File("p/f")[len(numbered(20_000)):])
			}
			h.mentions(h.ok("write_file", args{"path": "p/f", "content": c.word, "mode": "overwrite"}), "now in UTF-8")
			h.holds("p/f", c.word)
		})
	}
}

func TestTheEndOfAHugeFileTellsItsEncoding(t *testing.T) {
	h := start(t, files{"log": numbered(20_000)})
	f, err := os.OpenFile(h.Path("log"), os.O_WRONLY, 0)
	must(t, err)
	_, err = f.WriteAt([]byte(stored(t, "cp1251", "\n"+russian+"\n")), 3*text.CountLimit)
	must(t, errors.Join(err, f.Close()))
	h.mentions(h.ok("write_file", args{"path": "log", "content": "зал", "mode": "append"}), "appended 3 bytes")
	h.mentions(h.ok("read_file", args{"path": "log", "offset": -2}), russian+"\n2\tзал")
}

func TestAWeakGuessAsksForTheEncoding(t *testing.T) {
	h := start(t, files{"short": "\xa3ukasz\n1\n", "new": "Łukasz\n"})
	h.mentions(h.ok("read_files", args{"paths": []string{"short"}}), "encoding guessed, on little evidence")
	h.replies("read_file", args{"path": "short", "encoding": "cp1250"}, "~/short: lines 1-2 of 2 (Windows-1250)\n1\tŁukasz\n2\t1")
	h.mentions(h.ok("grep", args{"query": "Łukasz"}), "guessed for ~/short (Windows-1252)")
	h.replies("grep", args{"query": "Łukasz", "encoding": "cp1250"}, "~/new:1:Łukasz\n~/short:1:Łukasz")

	h.fails("edit_file", args{"path": "short", "old_string": "Łukasz", "new_string": "x"}, sdk.NotFound, "encoding guessed")
	h.fails("edit_file", args{"path": "short", "old_string": "1", "new_string": "é"}, sdk.InvalidArgument, "as encoding")
	h.fails("write_file", args{"path": "short", "content": "é", "mode": "append"}, sdk.InvalidArgument, "as encoding")
	h.fails("apply_patch", args{"patch": "--- short\n+++ short\n@@\n-1\n+é\n"}, sdk.InvalidArgument, "as encoding")
	h.ok("edit_file", args{"path": "short", "old_string": "1", "new_string": "2"})
	h.ok("edit_file", args{"path": "short", "old_string": "2", "new_string": "Żak", "encoding": "windows-1250"})
	h.holds("short", "\xa3ukasz\n\xafak\n")
}

func TestANamedEncoding(t *testing.T) {
	h := start(t, files{"ascii": "a", "utf8": "é a", "marked": "\ufeffé", "old": stored(t, "cp1251", russian+" a"), "wide": "a\x00\n\x00"})
	for tool, a := range map[string]args{"read_file": {}, "grep": {"query": "a"}, "edit_file": {"old_string": "a", "new_string": "b"}} {
		a["path"], a["encoding"] = "wide", "klingon"
		h.fails(tool, a, sdk.InvalidArgument, `"klingon" is not a supported encoding`)
		a["encoding"] = ""
		h.fails(tool, a, sdk.Unsupported, "encoding=utf-16le")
		a["encoding"] = "utf-16le"
		h.ok(tool, a)
	}
	h.holds("wide", "b\x00\n\x00")
	h.fails("write_file", args{"path": "wide", "content": "c", "mode": "append"}, sdk.Unsupported)
	h.mentions(h.ok("read_file", args{"path": "marked", "encoding": "gbk"}), "1\té")
	h.fails("edit_file", args{"path": "utf8", "old_string": "a", "new_string": "я", "encoding": "cp1251"}, sdk.InvalidArgument, "reads as UTF-8")
	h.fails("edit_file", args{"path": "old", "old_string": "a", "new_string": "я", "encoding": "utf-8"}, sdk.InvalidArgument, "reads as Windows-1251")
	h.ok("edit_file", args{"path": "ascii", "old_string": "a", "new_string": "я", "encoding": "cp1251"})
	h.holds("ascii", "\xff")
}

func TestAStrayByteLeavesAFileInUTF8(t *testing.T) {
	h := start(t, files{"a": "the end of the day\x92s café in Zürich\n"})
	h.mentions(h.ok("read_file", args{"path": "a"}), "guessed: UTF-8", "day’s café in Zürich")
	h.ok("edit_file", args{"path": "a", "old_string": "the day’s café", "new_string": "a night’s 表"})
	h.holds("a", "the end of a night\x92s 表 in Zürich\n")
}
