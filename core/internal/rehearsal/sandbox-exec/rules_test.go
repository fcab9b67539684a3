//go:build linux

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// Each script is refused by a rule for its operation, and by none for the others.
func TestEachFileOperation(t *testing.T) {
	scripts := map[string][]string{
		"file-read-data":     {"cat guarded/file", "ls guarded", "ln -s ../guarded/file free/l; cat free/l", "cd guarded; cat /proc/self/cwd/file"},
		"file-read-metadata": {"stat guarded/file"},
		"file-write-data":    {"echo x >> guarded/file", "truncate -s 1 guarded/file"},
		"file-write-create":  {": > guarded/new", "mkdir guarded/d", "ln -s x guarded/l", "mkfifo guarded/p", "mv free/file guarded/moved"},
		"file-write-unlink":  {"unlink guarded/file", "mv guarded/file free/moved", "mv free/file guarded/file", "mv guarded other"},
		"file-write-mode":    {"chmod 700 guarded/file"},
		"file-write-owner":   {"chown $(id -u) guarded/file"},
		"file-write-times":   {"touch -hd 2001-01-01 guarded/file"},
		"file-write-xattr":   {"act xattr guarded/file"},
		"file-link":          {"ln guarded/file free/twin"},
	}
	for operation, refused := range scripts {
		for _, script := range refused {
			t.Run(operation, func(t *testing.T) {
				s := newScratch(t)
				s.denies("(deny "+operation+` (subpath "@/guarded"))`, script)
				_ = os.Remove(s.dir + "/free/l")
				s.allows("(deny "+operation+` (subpath "@/elsewhere"))`, script)
			})
		}
	}
}

func TestFileRules(t *testing.T) {
	s := newScratch(t)
	s.denies(`(deny file-write* (literal "@/free/.zshrc"))`, ": > free/.ZSHRC")
	s.denies(`(deny file-read* (subpath "@/guarded"))`, "ln guarded/file free/twin")
	s.allows(`(deny file-read-data (subpath "@/guarded"))`, "stat guarded/file")
	s.allows(`(allow file-read-data)(deny file-read* (literal "@/guarded/file"))`, "exec < guarded/file")

	const noFolders = `(deny file-write-create (vnode-type DIRECTORY))`
	s.allows(noFolders, ": > free/new", "mkdir -p free")
	s.denies(noFolders, "mkdir free/d", "mv free moved")

	const private = `(deny file-read-data (require-all (subpath "@/free") (require-not (file-mode #o0004))))`
	s.denies(private, "cat free/file")
	s.allows(private, "chmod o+r free/file; cat free/file")

	s.allows(`(deny file-write* (subpath "@/guarded") (with errno EROFS))`, "mkdir guarded/d 2>&1 | grep Read-only")
	// What makes rules for a guarded path's parents necessary.
	s.allows(`(deny file* (literal "@/guarded/file"))`, "mv guarded moved; cat moved/file")
}

func TestWhatLinuxProgramsNeed(t *testing.T) {
	s := newScratch(t)
	const tight = `(deny file-read* file-write*)(allow file-read-metadata)
		(allow file-read* (subpath "/usr") (subpath "/bin") (subpath "/lib") (subpath "/lib64") (subpath "/private/etc"))`
	s.allows(tight, "grep Pid /proc/self/status /etc/passwd", "cat <(echo x) > /dev/stdout")
	s.denies(tight, "cat free/file", "echo x > /proc/self/comm")
	shared := fmt.Sprintf("/dev/shm/sem.standin%d", os.Getpid())
	defer os.Remove(shared)
	s.allows(tight, "echo x > "+shared+"; rm "+shared)
	s.denies("(deny ipc-posix-sem)", "echo x > "+shared)
}

// dash's handler for SIGCHLD lacks SA_RESTART, and its globs take EINTR for an empty folder.
func TestAChildsEndFailsNoCall(t *testing.T) {
	newScratch(t).allows(`(deny file-read-data (subpath "@/guarded"))`,
		`sh -ec 'for i in $(seq 300); do true & set -- free/*; test "$1" = free/file; done'`)
}

func TestTerminals(t *testing.T) {
	s := newScratch(t)
	master, name := newTerminal()
	defer master.Close()
	const ptys = `(deny file-read* file-write* (regex "^/dev/ttys[0-9]+$"))(allow file-read* file-write* (extension "com.apple.sandbox.pty"))`
	s.allows(ptys, "act terminal new")
	s.denies(ptys, "act terminal "+name)

	cmd := s.command(ptys+`(allow file-read* file-write* (literal "`+name+`"))`, `test -t 0; : > $(tty); : > /dev/tty`)
	terminal := must(os.OpenFile(name, os.O_RDWR|syscall.O_NOCTTY, 0))
	defer terminal.Close()
	cmd.Stdin, cmd.SysProcAttr = terminal, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("a command cannot use its own terminal: %v: %s", err, output)
	}
}

func TestSockets(t *testing.T) {
	s := newScratch(t)
	local, tcp := must(net.Listen("unix", s.dir+"/guarded/s")), must(net.Listen("tcp4", "127.0.0.1:0"))
	defer local.Close()
	defer tcp.Close()
	connect := "act connect " + tcp.Addr().String()

	s.allows(`(deny file-write* file-read-data (subpath "@/guarded"))`, "act connect guarded/s")
	s.denies(`(deny network-outbound (remote unix-socket (subpath "@/guarded")))`, "act connect guarded/s", "ln -s guarded/s l; act connect l")
	s.denies(`(deny network*)`, "act connect guarded/s", "act listen free/a", connect, "act listen 127.0.0.1:0")
	s.denies(`(deny network-inbound)`, "act listen free/b", "act listen 127.0.0.1:0")
	s.denies(`(deny file-write*)`, "act listen free/c")
	s.allows(`(deny network*)(allow network-bind network-inbound (local unix-socket (subpath "@/free")) (local ip "localhost:*"))`,
		"act listen free/d", "act listen 127.0.0.1:0")
	s.allows(`(deny network*)(allow network-outbound (remote ip "`+strings.Replace(tcp.Addr().String(), "127.0.0.1", "localhost", 1)+`"))`, connect)
	s.denies(`(deny network*)(allow network-outbound (remote ip "localhost:1"))`, connect)
}

func TestPrograms(t *testing.T) {
	s := newScratch(t)
	s.allows("", "cp /bin/true guarded; cp /bin/true free/setuid; chmod u+s free/setuid; ln -s ../guarded/true free/link; free/link")
	const rules = `(deny process-exec (literal "@/guarded/true"))`
	s.denies(rules, "guarded/true", "free/link", "free/setuid")
	s.allows(rules, "guarded/true || test $? = 126")
	s.denies("(deny process-fork)", "/bin/true; :")
	s.allows("(deny process-fork)", "exec act xattr free/file") // a Go program has threads
}

func TestSignals(t *testing.T) {
	s := newScratch(t)
	const inside = `(deny signal)(allow signal (target self) (target same-sandbox))`
	s.allows(inside, "kill -0 $$", "sleep 60 & kill $!", "kill $(setsid sleep 60 > /dev/null & echo $!)")
	s.denies(`(deny signal)(allow signal (target self))`, "kill -0 $$; (kill -0 $$)")

	for _, other := range []*exec.Cmd{exec.Command("sleep", "60"), s.command(inside, "exec sleep 60")} {
		check(other.Start())
		script := fmt.Sprint("kill -CONT ", other.Process.Pid)
		s.denies(inside, script)
		s.allows("", script)
		check(other.Process.Kill())
		_ = other.Wait()
	}
}
