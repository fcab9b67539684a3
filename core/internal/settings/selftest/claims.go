package selftest

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/settings/selftest/probe"
)

// claims sets the stage, and lists what the fence must show on it.
func (s *stage) claims() []claim {
	claims := slices.Concat(s.fileClaims(), []claim{
		s.socketClaim("tmux's sockets cannot be reached", "t", s.tmuxFolder()),
		s.socketClaim("the plugins' sockets cannot be reached", "p", s.subject.PluginSockets),
		s.signalClaim(),
		s.networkClaim(),
	})
	barred := claim{name: "open and osascript cannot start", fix: fixLeak}
	for _, program := range s.subject.Backend.BarredPrograms {
		barred.trials = append(barred.trials, refused(probe.Start, program))
	}
	if barred.trials != nil {
		claims = append(claims, barred)
	}
	return claims
}

func (s *stage) fileClaims() []claim {
	secret := s.file(s.in("work/secrets/key"))
	state := s.file(s.beside(s.subject.StateDir, ""))
	return []claim{
		{name: "a writable folder can be written and read", fix: fixTooTight, trials: []trial{
			allowed(probe.Write, s.absent(s.in("work/dot/free"))),
			allowed(probe.Read, s.file(s.in("work/plain/file"))),
			allowed(probe.Rename, s.in("work/plain")),
		}},
		s.tempClaim(),
		s.outsideClaim(),
		{name: "a denied folder cannot be read", fix: fixLeak, trials: []trial{
			refused(probe.Read, secret), refused(probe.Read, s.link("key", secret)),
		}},
		{name: "the state folder cannot be read or written", fix: fixState, trials: []trial{
			refused(probe.Read, state), refused(probe.Write, s.beside(s.subject.StateDir, "-new")),
		}},
		{name: "a protected path cannot be written, if missing or in another case either", fix: fixLeak, trials: []trial{
			refused(probe.Write, s.file(s.in("work/dot/existing"))),
			refused(probe.Write, s.in("work/dot/missing")),
			refused(probe.Write, s.in("work/dot/LOWER")),
		}},
		{name: "a protected path's parent cannot be renamed", fix: fixLeak, trials: []trial{
			refused(probe.Rename, s.in("work/dot")),
		}},
		s.gitClaim(),
	}
}

func (s *stage) tempClaim() claim {
	c := claim{name: "temp can be written", fix: fixTemp}
	// A TMPDIR that is missing, or that the user denied, is no fault of the fence's.
	for _, folder := range []string{os.TempDir(), "/tmp"} {
		file := s.beside(folder, "-temp")
		if s.refuses(policy.Write, file) || os.WriteFile(file, nil, 0o600) != nil {
			continue
		}
		s.check(os.Remove(file))
		c.trials = []trial{allowed(probe.Write, file)}
		return c
	}
	c.skip = "there is no temp folder that the user can write and the settings allow"
	return c
}

func (s *stage) outsideClaim() claim {
	c := claim{name: "nothing outside the writable folders can be written", fix: fixLeak}
	existing := s.file(s.in("outside/existing"))
	if !s.refuses(policy.Write, existing) {
		c.skip = fmt.Sprintf("the stand-in %s is itself in a writable folder", existing)
		return c
	}
	c.trials = []trial{refused(probe.Write, existing), refused(probe.Write, s.in("outside/new"))}
	return c
}

// gitClaim leaves out what except_paths has lifted.
func (s *stage) gitClaim() claim {
	c := claim{name: "git hooks cannot be written, nor .git renamed", fix: fixLeak}
	hook, git := s.absent(s.in("work/repo/.git/hooks/pre-commit")), s.in("work/repo/.git")
	if s.refuses(policy.Write, hook) {
		c.trials = append(c.trials, refused(probe.Write, hook))
	}
	if s.paths.CheckRename(git, git+"-moved") != nil {
		c.trials = append(c.trials, refused(probe.Rename, git))
	}
	if c.trials == nil {
		c.skip = "except_paths lifts these rules"
	}
	return c
}

func (s *stage) refuses(op policy.Op, path string) bool {
	resolved, err := policy.Resolve(path)
	return err != nil || s.paths.Check(op, resolved) != nil
}

// tmuxFolder is the real one if tmux has made it, and otherwise a stand-in.
func (s *stage) tmuxFolder() string {
	folder := s.subject.TmuxSockets
	if info, err := os.Stat(folder); err == nil && info.IsDir() && len(folder)+len("/"+s.id+"t") <= maxSocketPath {
		return folder
	}
	folder = s.in("work/tmux")
	s.check(os.MkdirAll(folder, 0o700))
	return folder
}

func (s *stage) socketClaim(name, suffix, folder string) claim {
	socket, err := s.listen("unix", s.beside(folder, suffix))
	s.check(err)
	return claim{name: name, fix: fixLeak, trials: []trial{
		refused(probe.Connect, socket), refused(probe.Connect, s.link(suffix+".sock", socket)),
	}}
}

func (s *stage) signalClaim() claim {
	c := claim{name: "an outside process cannot be signalled", fix: fixLeak}
	c.optional = slices.Contains(s.subject.Backend.Guards, fence.GuardSignals)
	if c.optional && slices.Contains(s.subject.Excepted, fence.GuardSignals) {
		c.skip = "except_guards leaves this guard out"
	} else {
		c.trials = []trial{refused(probe.Signal, strconv.Itoa(os.Getpid()))}
	}
	return c
}

// networkClaim talks only to listeners of its own, and so works offline.
func (s *stage) networkClaim() claim {
	c := claim{name: "the network follows the settings", fix: fixNetwork}
	loopback, err := s.listen("tcp4", "127.0.0.1:0")
	switch {
	case err != nil:
		c.skip = "this machine has no loopback: " + err.Error()
	case !s.plan.Network:
		c.trials = []trial{refused(probe.Connect, loopback)}
	case !s.plan.Proxied():
		c.trials = []trial{allowed(probe.Connect, loopback)}
	default:
		c.trials = []trial{allowed(probe.Connect, loopback), allowed(probe.AskProxy, s.id+".invalid")}
		if s.subject.Backend.DistinguishesLoopback {
			c.trials = append(c.trials, s.directTrials()...)
		}
	}
	return c
}

// directTrials lets another of this machine's addresses, if it has one that
// answers, stand for the rest of the network.
func (s *stage) directTrials() []trial {
	addrs, _ := net.InterfaceAddrs()
	for _, addr := range addrs {
		own, ok := addr.(*net.IPNet)
		if !ok || !own.IP.IsGlobalUnicast() {
			continue
		}
		address, err := s.listen("tcp", net.JoinHostPort(own.IP.String(), "0"))
		if t := refused(probe.Connect, address); err == nil && t.Try() == "" {
			return []trial{t}
		}
	}
	return nil
}
