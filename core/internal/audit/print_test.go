package audit

import (
	"strings"
	"testing"
)

func TestRecordsAreShownAsHarmlessLines(t *testing.T) {
	for stored, want := range map[string]string{
		`"phase":"start","tool":"run","why":"a\nb","args":{"why":"a\nb","command":"ls\r\u001b[2K","timeout_s":5}`: `→ run  ls\r\x1b[2K  timeout_s=5  why: a\nb`,
		`"phase":"start","tool":"write_file","args":{"content":{"chars":3,"sha256":"ab"},"path":"a"}`:             `→ write_file  a  content=(3 chars)`,
		`"phase":"start","tool":"run","args_sha256":"0123456789abcdef"`:                                           `→ run  sha256:0123456789ab`,
		`"phase":"end","tool":"run","result":"ok","how":"unsandboxed","ms":3,"exit":0,"undo":"u","blocked":["x"]`: `← run  ok  exit 0  UNSANDBOXED  3 ms  undo id u  blocked x`,
		`"phase":"end","tool":"stat","result":"error","code":"not_found"`:                                         `← stat  error: not_found  0 ms`,
		`"phase":"job","name":"run-1","exit":2`:                                                                   `• job run-1 ended  exit 2`,
		`"phase":"selftest","ok":false,"reason":"old kernel"`:                                                     `• the fence FAILED its self-test: old kernel`,
	} {
		r, _ := parseRecord([]byte(`{"id":"0123456789",` + stored + "}"))
		if got := r.Format(false); !strings.HasSuffix(got, " 012345  "+want) {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
		if got := r.Format(true); !strings.HasPrefix(got, "\x1b[2m") || strings.Contains(got, "\x1b[2K") {
			t.Errorf("in colour: %q", got)
		}
	}
}
