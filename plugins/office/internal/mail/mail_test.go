package mail

import (
	"errors"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/sdk"
)

// multi is a multipart of a kind, with its header.
func multi(kind string, parts ...string) string {
	return "Content-Type: multipart/" + kind + "; boundary=" + kind + "\n\n--" + kind + "\n" + strings.Join(parts, "\n--"+kind+"\n") + "\n--" + kind + "--\n"
}

const (
	plainPart = "Content-Type: text/plain\n\n"
	htmlPart  = "Content-Type: text/html\n\n"
	pdfPart   = "Content-Type: application/pdf\nContent-Transfer-Encoding: base64\nContent-Disposition: attachment; "
)

var messages = map[string]struct{ source, want string }{
	"headers": {
		"From ann@example.com Sat Mar  9 10:00:00 2024\nReceived: by x\nSubject: =?iso-8859-1?Q?Gr=FC=DFe?=\n =?utf-8?Q?=0ABcc:_x?=\nTo: bo@example.com\nFrom: Änn <ann@example.com>\n\nHi\n> quoted\n",
		"From: Änn <ann@example.com>\nTo: bo@example.com\nSubject: Grüße Bcc: x\n\nHi\n> quoted",
	},
	"quoted-printable":   {"Content-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: Quoted-Printable\n\n=805 for a caf=\n=E9 = 1\n", "€5 for a café = 1"},
	"base64":             {"Content-Type: text/plain; charset=gb2312\nContent-Transfer-Encoding: base64\n\nxOM=\nusM=\n", "你好"},
	"undeclared UTF-8":   {"To: a\n\nEnvoyé par Mobilité", "To: a\n\nEnvoyé par Mobilité"},
	"misdeclared":        {"Content-Type: text/plain; charset=us-ascii\n\nEnvoyé", "Envoyé"},
	"flowed":             {"Content-Type: text/plain; format=flowed\n\none \ntwo\n> three \n> four\n-- \nAnn", "one two\n> three four\n-- \nAnn"},
	"alternatives":       {multi("alternative", plainPart+"Hello *you*", htmlPart+"Hello <b>you</b>"), "Hello *you*"},
	"a stub alternative": {multi("alternative", plainPart+"See HTML", htmlPart+"<h1>Invoice</h1>You owe us five euros"), "# Invoice\n\nYou owe us five euros"},
	"attachments": {
		multi("mixed", plainPart+"One", pdfPart+"filename*=iso-8859-1''M%E4rz.pdf\n\nYW!Jj", plainPart+"Two", "Content-Type: text/plain; name=\"=?utf-8?Q?=C3=A9.txt?=\"\n\nnot shown"),
		"Attachment: März.pdf (application/pdf, 3 bytes)\nAttachment: é.txt (text/plain, 9 bytes)\n\nOne\n\nTwo",
	},
	"no message": {"just some notes\n", "just some notes"},
}

func TestAMessageReadsTheSameHoweverItIsSaved(t *testing.T) {
	for name, m := range messages {
		for _, source := range []string{m.source, "\uFEFF" + strings.ReplaceAll(m.source, "\n", "\r\n"), strings.ReplaceAll(m.source, "\n", "\r")} {
			lines, err := read([]byte(source))
			if got := strings.Join(lines, "\n"); err != nil || got != m.want {
				t.Errorf("%s: got %v and\n%s\nwant\n%s", name, err, got, m.want)
			}
		}
	}
}

func TestAnAttachedMessageIsReadToo(t *testing.T) {
	lines, err := read([]byte(multi("mixed", plainPart+"See below", "Content-Type: message/rfc822\n\nSubject: First\n\nThe original")))
	if got := strings.Join(lines, "\n"); err != nil || !strings.HasSuffix(got, "See below\n\n## Attached message\n\nSubject: First\n\nThe original") {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestAMessageThatIsCutShortSaysSo(t *testing.T) {
	source := multi("mixed", plainPart+"The start", pdfPart+"filename=a.pdf\n\nYWJjYWJjYWJj")
	lines, err := read([]byte(source[:len(source)-15]))
	if got := strings.Join(lines, "\n"); err != nil || !strings.Contains(got, "cut short") || !strings.Contains(got, "The start") {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	for words, source := range map[string]string{
		"encrypted":      multi("encrypted", "Content-Type: application/pgp-encrypted\n\nVersion: 1"),
		"S/MIME":         "Content-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nMIAG",
		".msg":           "\xd0\xcf\x11\xe0\x00\x00",
		"too many parts": multi("mixed", strings.Split(strings.Repeat("\nx,", 10_001), ",")...),
	} {
		if _, err := read([]byte(source)); err == nil || !strings.Contains(sdk.AsError(err).Text(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, m := range messages {
		f.Add([]byte(m.source))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		if _, err := read(source); err != nil && !errors.Is(err, sdk.Unsupported) && !errors.Is(err, sdk.TooLarge) {
			t.Errorf("an error without a cause: %v", err)
		}
	})
}
