package policy

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/policy/made"
	"github.com/paddock-mcp/paddock/core/internal/secret"
)

// The entries of [KeyCredential]: what gave a file away.
const (
	ByName    = "its name says so"
	ByContent = "it holds a secret"
	ByMode    = "only its owner may read it"
)

// Redactable reports whether the rest of the file may be served, with
// placeholders for its secrets.
func (r *Refusal) Redactable() bool {
	return r != nil && r.Op == Read && r.Rule == Rule{KeyCredential, ByContent}
}

// maxLoginDepth is how far below a tool's folder a login is looked for, where the
// tool itself may write. Deeper down are its packages, with their test keys.
const maxLoginDepth = 3

// credential says what makes the file at a real path a credential, or returns "".
// held, unless empty, is a link in /proc to the very file that is meant.
func (s *settings) credential(name, folded, held string) string {
	at, ok := s.locate(name, folded)
	if !ok || s.Whole || s.lifts(folded) || s.inToolchain(name, at) {
		return ""
	}
	as, state := at.as(name), s.inState(name, at) || s.inNamedState(name, at)
	named := secret.File(as) || as != name && secret.File(name)
	if state && (!named || !s.isCachedToken(name, at)) {
		return ""
	}

	var stat unix.Stat_t
	look := unix.Stat
	if held == "" {
		held, look = name, unix.Lstat
	}
	if look(held, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return ""
	}
	writable := sync.OnceValue(func() bool { return s.owns(at) })
	if len(at.below) > maxLoginDepth && writable() {
		return ""
	}
	const othersRead, runs = 0o044, 0o100
	switch {
	case named && (stat.Mode&runs == 0 || path.Base(path.Dir(as)) != "bin"): // not a program such as git-secrets
		return ByName
	case stat.Mode&(othersRead|runs) == 0 && !at.place.Loaded && !s.isWellKnown(as) && !s.isScratch(name, at) && !writable() &&
		(!withinAny(name, s.granted) || !made.Since(name, s.compiled)):
		return ByMode
	case s.texts.holdSecret(as, held, &stat):
		return ByContent
	}
	return ""
}

func (s *settings) inToolchain(name string, at spot) bool {
	return len(nearest(name, s.Toolchains)) > len(at.place.Path) ||
		slices.ContainsFunc(at.below[:max(0, len(at.below)-1)], func(part string) bool { return slices.Contains(ToolchainNames(), part) })
}

// isCachedToken tells the logins that some tools keep at the top of their cache.
func (s *settings) isCachedToken(name string, at spot) bool {
	base := strings.ToLower(path.Base(name))
	return depth(name)-depth(cmp.Or(nearest(name, s.state), at.folder)) <= 2 && !strings.HasPrefix(base, "tmp") &&
		(strings.Contains(base, "token") || strings.Contains(base, "cred") || strings.Contains(base, "auth")) &&
		slices.Contains([]string{"", ".json", ".txt", ".bin"}, path.Ext(base))
}

// isWellKnown reports whether a file is known for settings, whatever its mode.
func (s *settings) isWellKnown(name string) bool {
	return slices.Contains(WellKnownNames(), path.Base(name)) ||
		slices.Contains(WellKnownNames(), path.Base(path.Dir(name))+"/"+path.Base(name))
}

// texts remembers which files hold a secret.
type texts struct {
	mu    sync.Mutex
	known map[string]textVerdict
}

func (t *texts) recall(name string) textVerdict {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.known[name]
}

func (t *texts) remember(name string, v textVerdict) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.known == nil {
		t.known = map[string]textVerdict{}
	}
	t.known[name] = v
}

// A stamp changes whenever its file does.
type stamp struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

func stampOf(stat *unix.Stat_t) stamp { return stamp{stat.Ino, stat.Size, stat.Ctim} }

// settled reports whether another change would give another stamp, as it does
// not within one tick of the file system's clock.
func (s stamp) settled() bool { return time.Since(time.Unix(s.changed.Unix())) > 2*time.Second }

type textVerdict struct {
	stamp
	secret bool
}

func (t *texts) holdSecret(name, file string, stat *unix.Stat_t) bool {
	if stat.Size == 0 || stat.Size > secret.MaxText {
		return false
	}
	now := stampOf(stat)
	if known := t.recall(name); known.stamp == now {
		return known.secret
	}
	text, err := readText(file, stat.Size)
	if err != nil { // what the user cannot read, no command can
		return !os.IsPermission(err) && !os.IsNotExist(err)
	}
	found := bytes.IndexByte(text, 0) < 0 && len(secret.Find(name, string(text))) > 0
	if now.settled() {
		t.remember(name, textVerdict{now, found})
	}
	return found
}

// readText reads a file of about this size, but only the start of one that is no text.
func readText(file string, size int64) ([]byte, error) {
	fd, err := unix.Open(file, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	const first = 8 << 10
	text := make([]byte, 0, min(size+1, first))
	for len(text) <= secret.MaxText {
		n, err := unix.Read(fd, text[len(text):cap(text)])
		if err != nil {
			return nil, err
		}
		text = text[:len(text)+n]
		if n == 0 || int64(len(text)) == size && len(text) < cap(text) || bytes.IndexByte(text[len(text)-n:], 0) >= 0 {
			break
		}
		text = slices.Grow(text, max(int(size)+1-len(text), 512))
	}
	return text, nil
}

// Redact reads a file whose refusal is [Refusal.Redactable], and gives its text with
// placeholders. name is its real path.
func (p *Paths) Redact(name string, file io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(file, secret.MaxText))
	at, _ := p.settings.locate(name, Fold(name))
	text, _ = secret.Redact(at.as(name), text)
	return text, err
}

// RedactForPrograms is [Paths.Redact] for the program whose file it is, which must not
// take a placeholder for a value. npm would send it to its registry, which then refuses
// even public packages, and a shell would put it in the place of a granted variable.
func (p *Paths) RedactForPrograms(name string, file io.Reader) ([]byte, error) {
	text, err := p.Redact(name, file)
	at, _ := p.settings.locate(name, Fold(name))
	base := path.Base(at.as(name))
	isNpm := strings.Contains(base, "npmrc") || strings.Contains(base, "yarnrc")
	isShell := at.place.Loaded || startsWithAny(base, []string{".bash", ".zsh", ".profile"})
	var kept []byte
	for line := range bytes.Lines(text) {
		switch {
		case !secret.HasPlaceholder(string(line)):
		case isNpm && !bytes.Contains(line, []byte("://")):
			kept = append(kept, "# "...)
		case isShell && bytes.HasPrefix(bytes.TrimSpace(line), []byte("export ")):
			kept = append(kept, ": "...) // a command still, so that a block is not left empty
		}
		kept = append(kept, line...)
	}
	return kept, err
}

// CheckHeld is Check for reading, of a file that the caller holds open. held is the
// link to it in /proc, which stays true if another file takes its name.
func (p *Paths) CheckHeld(name, held string) *Refusal {
	if v := p.heldVerdict(name, Fold(name), held); v.class == Denied && !p.grants.opens(name) {
		return &Refusal{Read, name, v.rule}
	}
	return nil
}

// CheckCarried refuses to move a folder with a credential in it, which would be
// none in another place.
func (p *Paths) CheckCarried(folder string) *Refusal {
	if !p.InSettings(folder) {
		return nil
	}
	for _, r := range p.CredentialsUnder(folder) {
		return &Refusal{Rename, r.Path, r.Rule}
	}
	return nil
}
