package relay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/git/wire"
	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
)

// kindOf gives "commit" or "tag" for a text that starts as one must, and otherwise "".
func kindOf(object []byte) string {
	const id, rest = `(?:[0-9a-f]{40}|[0-9a-f]{64})\n`, `[^\n\x00]+\n`
	for kind, head := range map[string]string{
		"commit": `tree ` + id + `(?:parent ` + id + `)*author ` + rest + `committer ` + rest,
		"tag":    `object ` + id + `type [a-z]+\ntag ` + rest + `tagger ` + rest,
	} {
		if regexp.MustCompile(`\A` + head).Match(object) {
			return kind
		}
	}
	return ""
}

// sign has a commit or a tag signed with one of the keys in the user's global config.
func (r *relay) sign(ctx context.Context, u *user, s wire.Sign) (reply wire.Reply, err error) {
	kind := kindOf(s.Object)
	if kind == "" {
		return reply, errors.New("only a commit or a tag is signed")
	}
	key, err := u.signingKey(s)
	if err != nil {
		r.note("the %s was not signed: %v", kind, err) // git may not show it
		return reply, err
	}
	if err := r.log("sign", "a "+kind, audit.OK); err != nil {
		return reply, err
	}
	switch s.Format {
	case "ssh":
		reply, err = u.signWithSSH(ctx, key, s.Object)
	case "x509":
		reply, err = u.run(ctx, s.Object, cmp.Or(u.get("gpg.x509.program"), "gpgsm"), "--status-fd=2", "-bsau", key)
	default:
		program := cmp.Or(u.get("gpg.openpgp.program"), u.get("gpg.program"), "gpg")
		reply, err = u.run(ctx, s.Object, program, "--pinentry-mode=error", "--status-fd=2", "-bsau", key)
	}
	if reply.Status != 0 {
		r.note("the %s was not signed. No passphrase is asked for, so the user must first unlock a locked key in their own terminal", kind)
	}
	return reply, err
}

// signingKey checks the stand-in's choice against the user's own settings.
func (u *user) signingKey(s wire.Sign) (string, error) {
	if s.Format != "openpgp" && !u.has("gpg.format", s.Format) {
		return "", fmt.Errorf("the user's global git config does not sign by %.20q", s.Format)
	}
	if u.has("user.signingkey", s.Key) {
		return s.Key, nil
	}
	// With no key set, git goes by the committer.
	if _, address, ok := strings.Cut(strings.TrimSuffix(s.Key, ">"), " <"); ok && s.Format != "ssh" && u.has("user.email", address) {
		return "<" + address + ">", nil
	}
	return "", fmt.Errorf("%.200q is no signing key in the user's global git config, and no other is used from the fence", s.Key)
}

func (u *user) signWithSSH(ctx context.Context, key string, object []byte) (reply wire.Reply, err error) {
	dir, err := os.MkdirTemp("", "sign")
	if err != nil {
		return reply, err
	}
	defer os.RemoveAll(dir)
	keyFile, objectFile := gitconfig.Expand(key, u.home), filepath.Join(dir, "object")
	if literal, marked := strings.CutPrefix(key, "key::"); marked || strings.HasPrefix(key, "ssh-") {
		keyFile = filepath.Join(dir, "key.pub") // whose other half is in an agent
		err = os.WriteFile(keyFile, []byte(literal), 0o600)
	}
	if err = errors.Join(err, os.WriteFile(objectFile, object, 0o600)); err != nil {
		return reply, err
	}
	reply, err = u.run(ctx, nil, cmp.Or(u.get("gpg.ssh.program"), "ssh-keygen"), "-Y", "sign", "-n", "git", "-f", keyFile, objectFile)
	if err == nil && reply.Status == 0 {
		reply.Output, err = os.ReadFile(objectFile + ".sig")
	}
	return reply, err
}

// run gives a program's outcome as a reply.
func (u *user) run(ctx context.Context, input []byte, program string, args ...string) (wire.Reply, error) {
	var output, log bytes.Buffer
	cmd := u.command(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &output, &log
	status, err := exitStatus(cmd.Run())
	return wire.Reply{Status: status, Output: output.Bytes(), Log: log.Bytes()}, err
}
