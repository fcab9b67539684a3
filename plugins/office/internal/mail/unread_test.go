package mail

import "testing"

func TestAMessageWithAnAttachedDocumentIsUnread(t *testing.T) {
	for kind, want := range map[string]bool{"application/pdf": true, "image/png": false, "application/pgp-signature": false} {
		lines, err := read([]byte("Subject: a\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nHello\n--b\n" +
			"Content-Type: " + kind + "\nContent-Disposition: attachment; filename=\"terms (1)\"\n\nx\n--b--\n"))
		if got := unread(lines); err != nil || (got != "") != want {
			t.Errorf("%s: got %q and %v, of %q", kind, got, err, lines)
		}
	}
}
