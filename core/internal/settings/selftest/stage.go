package selftest

import (
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// maxSocketPath is the room in macOS's sun_path, which is less than Linux's.
const maxSocketPath = 103

// A stage holds one test's stand-ins and listeners. Its methods record the
// first failure in err, so that setting the scene reads as a list.
type stage struct {
	subject Subject
	plan    fence.Plan
	paths   *policy.Paths
	// id sets this test's names apart from those of another that runs beside it.
	id   string
	root string

	listeners []io.Closer
	err       error
}

// newStage prefers /var/tmp, which is not the fence's temp: there the stand-ins
// are out of reach of other servers' commands, and one of them can be "outside".
func newStage(subject Subject) (*stage, error) {
	s := &stage{subject: subject, id: idPrefix + rand.Text()[:idLength]}
	var errs []error
	for _, parent := range []string{"/var/tmp", os.TempDir()} {
		parent, err := filepath.EvalSymlinks(parent)
		if err == nil {
			subject.sweep(parent)
			s.root = filepath.Join(parent, rootPrefix+s.id)
			err = s.makeRoot()
		}
		if err != nil {
			errs = append(errs, err)
			continue
		}
		s.addStandIns()
		return s, nil
	}
	return nil, errors.Join(errs...)
}

// makeRoot passes over a place that the user's own lists guard.
func (s *stage) makeRoot() error {
	spec := s.subject.Plan.Paths
	spec.Writable = []string{s.root}
	if refusal := policy.Compile(spec).Check(policy.Write, s.in("work/file")); refusal != nil {
		return refusal
	}
	return os.Mkdir(s.root, 0o700)
}

// addStandIns extends the real plan to the stage.
func (s *stage) addStandIns() {
	entries := func(names ...string) (all []policy.Entry) {
		for _, name := range names {
			all = append(all, policy.Entry{Name: name, Path: s.in(name)})
		}
		return all
	}
	s.plan = s.subject.Plan
	spec := &s.plan.Paths
	spec.Writable = append(slices.Clip(spec.Writable), s.in("work"))
	spec.Denied = slices.Concat(spec.Denied, entries("work/secrets"))
	spec.Protected = slices.Concat(spec.Protected, entries("work/dot/existing", "work/dot/missing", "work/dot/lower"))
	s.plan.DenySockets = append(slices.Clip(s.plan.DenySockets), s.in("work/tmux"))
	s.paths = policy.Compile(*spec)
}

func (s *stage) close() {
	for _, l := range s.listeners {
		l.Close()
	}
	s.subject.clear(s.root)
}

func (s *stage) check(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *stage) in(name string) string { return filepath.Join(s.root, name) }

// absent makes the folders that lead to path.
func (s *stage) absent(path string) string {
	s.check(os.MkdirAll(filepath.Dir(path), 0o700))
	return path
}

// file makes a stand-in at path.
func (s *stage) file(path string) string {
	s.check(os.WriteFile(s.absent(path), []byte("a stand-in\n"), 0o600))
	return path
}

// beside gives a fresh name in a real folder. [Subject.clear] must know of it.
func (s *stage) beside(folder, suffix string) string { return filepath.Join(folder, s.id+suffix) }

// link makes a symbolic link to target, in the writable part of the stage.
func (s *stage) link(name, target string) string {
	path := s.absent(s.in("work/" + name))
	s.check(os.Symlink(target, path))
	return path
}

// listen returns the address of a new listener. It never accepts: the kernel's
// backlog is enough for a connection to succeed.
func (s *stage) listen(network, address string) (string, error) {
	l, err := net.Listen(network, address)
	if err != nil {
		return "", err
	}
	s.listeners = append(s.listeners, l)
	return l.Addr().String(), nil
}
