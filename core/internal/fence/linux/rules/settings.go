//go:build linux

package rules

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux/broker"
	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// checkRead serves a command the rest of a text file that holds a secret. A plugin
// might save that in the file's place, so it has a copy from the core, or nothing.
func (r *Rules) checkRead(f broker.File) error {
	if f.Path == "" {
		return nil
	}
	refusal := r.paths.CheckHeld(f.Path, f.Held())
	if refusal == nil {
		return nil
	}
	if !refusal.Redactable() || r.plan.NoPrograms {
		return r.refuse(refusal)
	}
	file, err := f.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := r.paths.RedactForPrograms(f.Path, file)
	if err != nil {
		return err
	}
	if keepsCopies(programOf(f.Caller), text) {
		return r.refuse(refusal)
	}
	return &broker.Substitute{Text: text}
}

// keepsCopies reports whether a program would store a text as if it were the file's own.
func keepsCopies(program string, text []byte) bool {
	if program == "git" {
		settings, _ := gitconfig.Parse(string(text))
		return len(settings) == 0
	}
	return isCopier(program)
}

func isCopier(program string) bool {
	return slices.Contains([]string{"cp", "mv", "install", "tar", "zip", "7z", "rsync", "restic", "borg"}, program)
}

func programOf(tid int) string {
	name, _ := os.ReadFile("/proc/" + strconv.Itoa(tid) + "/comm") // nothing is opened on its word
	return strings.TrimSpace(string(name))
}

// MakingFolder notes each new folder, and records one that a tool makes for itself in a settings place.
func (r *Rules) MakingFolder(name string, by broker.Op) (done func(made bool)) {
	record := func(bool) {}
	if r.paths.IsToolFolder(name) {
		// The worker has a caller's umask, which must not apply to the record.
		defer unix.Umask(unix.Umask(0o077))
		record = r.plan.Paths.Settings.Made.Making(name)
	}
	return func(made bool) {
		if record(made); made && by == broker.Create {
			r.projects.noteMade(name)
		}
	}
}

// moveToolFolder serves a move to or from a name that only a folder may have.
func (r *Rules) moveToolFolder(m *broker.Move) error {
	if refusal := r.paths.CheckRename(m.From.Path, m.To); refusal != nil {
		return r.refuse(refusal)
	}
	if r.paths.InPackageFolder(m.From.Path) != r.paths.InPackageFolder(m.To) {
		return unix.EXDEV
	}
	return m.ByFolderRename()
}

// checkCarried needs no lock: a folder with a credential in it cannot move, and so
// cannot take the place of the one that was judged.
func (r *Rules) checkCarried(m *broker.Move) (refusal *policy.Refusal) {
	if m.From.Is(unix.S_IFDIR) {
		refusal = r.paths.CheckCarried(m.From.Path)
	}
	if refusal == nil && m.Exchange {
		refusal = r.paths.CheckCarried(m.To)
	}
	return refusal
}

// isHistory tells the files that every shell and REPL tries, and does without.
func isHistory(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, ".") && strings.Contains(base, "history") || base == ".viminfo"
}
