//go:build linux

package linux_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux"
)

// acts are small programs for what a shell cannot do.
var acts = map[string]func(args []string) error{
	"read":      func(a []string) error { return second(os.ReadFile(a[0])) },
	"fastread":  func(a []string) error { return second(unix.Open(a[0], unix.O_RDONLY|unix.O_NOFOLLOW, 0)) },
	"list":      func(a []string) error { return second(os.ReadDir(a[0])) },
	"exec":      func(a []string) error { return exec.Command(a[0]).Run() },
	"truncate":  func(a []string) error { return os.Truncate(a[0], 0) },
	"opentrunc": func(a []string) error { return second(unix.Open(a[0], unix.O_RDONLY|unix.O_TRUNC, 0)) },
	"fchmod":    func(a []string) error { return must(os.Open(a[0])).Chmod(0o777) },
	"exchange":  func(a []string) error { return exchange(a[0], a[1]) },
	"dial":      func(a []string) error { return second(net.DialTimeout(a[0], a[1], time.Minute)) },
	"type":      func([]string) error { return unix.IoctlSetPointerInt(0, unix.TIOCSTI, ' ') },
	"prlimit": func(a []string) error {
		return unix.Prlimit(must(strconv.Atoi(a[0])), unix.RLIMIT_CORE, &unix.Rlimit{}, nil)
	},

	"xattr": setXattr, "tmpfile": linkUnnamed, "reopen": reopen, "echo": echo, "serve": serveOnce, "fastopen": fastOpen,
	"pty": usePty, "closed": tryClosedCalls, "race": raceOpens, "swaprename": raceRenames, "interrupted": interrupted,
	"odd": tryOddCalls, "namesake": dialNamesake, "former": dialFormerName, "acl": clearACL, "ipoptions": setIPOptions,
	"steps": takeSteps, "nest": func([]string) error { return second(linux.Features(0)) }, "impatient": impatient,
}

func second[T any](_ T, err error) error { return err }

func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

func fdPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func setXattr(a []string) error {
	err := unix.Fsetxattr(int(must(os.Open(a[0])).Fd()), "user.test", []byte("x"), 0)
	if errors.Is(err, unix.EOPNOTSUPP) { // the file system's answer, not the fence's
		return nil
	}
	return err
}

func linkUnnamed(a []string) error {
	fd, err := unix.Open(filepath.Dir(a[0]), unix.O_TMPFILE|unix.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	must(unix.Write(fd, []byte("unnamed")))
	check(unix.Fchmod(fd, 0o644))
	return unix.Linkat(unix.AT_FDCWD, fdPath(fd), unix.AT_FDCWD, a[0], unix.AT_SYMLINK_FOLLOW)
}

// reopen reads a[0] by way of an O_PATH descriptor. With more arguments, it
// makes a[1] and waits for a[2] in between.
func reopen(a []string) error {
	fd := must(unix.Open(a[0], unix.O_PATH, 0))
	if len(a) > 1 {
		check(os.WriteFile(a[1], nil, 0o600))
		for unix.Access(a[2], unix.F_OK) != nil {
			time.Sleep(time.Millisecond)
		}
	}
	return second(os.ReadFile(fdPath(fd)))
}

// echo connects to a listener of its own, at the address that the kernel reports.
func echo(a []string) error {
	l, err := net.Listen(a[0], a[1])
	if err != nil {
		return err
	}
	defer l.Close()
	if a[0] == "unix" && l.Addr().String() != a[1] {
		return fmt.Errorf("bound to %s", l.Addr())
	}
	return second(net.Dial(a[0], l.Addr().String()))
}

func serveOnce(a []string) error {
	l := must(net.Listen("unix", a[0]))
	defer l.Close()
	check(l.(*net.UnixListener).SetDeadline(time.Now().Add(time.Minute)))
	check(os.WriteFile(a[1], nil, 0o600))
	return second(l.Accept())
}

func fastOpen(a []string) error {
	peer := netip.MustParseAddrPort(a[0])
	fd := must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
	return unix.Sendto(fd, []byte("x"), unix.MSG_FASTOPEN, &unix.SockaddrInet4{Addr: peer.Addr().As4(), Port: int(peer.Port())})
}

func usePty([]string) error {
	cmd := exec.Command("sh", "-c", `echo x > /dev/tty; echo y > "$(tty)"`)
	master, err := pty.Start(cmd)
	if err != nil {
		return err
	}
	defer master.Close()
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, master.Fd(), unix.TIOCGPTPEER, unix.O_RDWR|unix.O_NOCTTY); errno != 0 {
		return errno
	}
	return cmd.Wait()
}

// tryClosedCalls uses arguments that would get another error from the kernel.
func tryClosedCalls([]string) (err error) {
	const bad = ^uintptr(0)
	for _, c := range []struct {
		nr, a, b uintptr
		want     unix.Errno
	}{
		{unix.SYS_OPENAT2, bad, 0, unix.ENOSYS},
		{unix.SYS_IO_URING_SETUP, 0, 0, unix.ENOSYS},
		{unix.SYS_CLONE3, 0, 0, unix.ENOSYS},
		{unix.SYS_SETXATTRAT, bad, 0, unix.ENOSYS},
		{unix.SYS_UNSHARE, unix.CLONE_NEWUSER | 1, 0, unix.EPERM},
		{unix.SYS_SETNS, bad, 0, unix.EPERM},
		{unix.SYS_PIDFD_GETFD, bad, 0, unix.EPERM},
		{unix.SYS_KEYCTL, bad, 0, unix.EPERM},
		{unix.SYS_IOCTL, bad, unix.FS_IOC_SETFLAGS, unix.EPERM},
		{unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, unix.EBUSY},
		{unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.EOPNOTSUPP},
		{unix.SYS_SOCKETPAIR, unix.AF_UNIX, unix.SOCK_DGRAM, unix.EACCES},
		{unix.SYS_PRCTL, unix.PR_SET_DUMPABLE, 0, 0},
	} {
		if _, _, errno := unix.Syscall6(c.nr, c.a, c.b, 0, 0, 0, 0); errno != c.want {
			err = errors.Join(err, fmt.Errorf("call %d: got %w, want %w", c.nr, errno, c.want))
		}
	}
	return errors.Join(err, second(os.ReadFile(".zshrc")))
}

// raceOpens reads and creates files while another thread swaps the path in
// memory, and the link on the way, between a free folder and a denied one.
func raceOpens([]string) error {
	check(os.Symlink("open", "link"))
	check(os.Symlink(".ssh", "other"))
	word := func(s string) uint32 { return binary.NativeEndian.Uint32([]byte(s)) }
	path := new(struct {
		folder atomic.Uint32
		rest   [8]byte
	})
	copy(path.rest[:], "/key")
	go func() {
		for free, denied := word("open"), word(".ssh"); ; {
			path.folder.Store(free)
			path.folder.Store(denied)
		}
	}()
	go func() {
		for {
			check(exchange("link", "other"))
		}
	}()
	cwd, read, refused := unix.AT_FDCWD, 0, 0
	for read < 500 || refused < 500 {
		byMemory, _, _ := unix.Syscall(unix.SYS_OPENAT, uintptr(cwd), uintptr(unsafe.Pointer(path)), unix.O_RDONLY)
		byLink, _ := unix.Open("link/key", unix.O_RDONLY, 0)
		for _, fd := range []int{int(byMemory), byLink} {
			data := make([]byte, 64)
			if n, err := unix.Read(fd, data); err != nil {
				refused++
			} else if read++; string(data[:n]) != "public" {
				return fmt.Errorf("read %q", data[:n])
			}
			unix.Close(fd)
		}
		_, _ = os.WriteFile("link/new", nil, 0o600), os.Remove("open/new")
	}
	return nil
}

// raceRenames moves a file to a[0], while the test, as another command could,
// keeps swapping it for a folder.
func raceRenames(a []string) error {
	for moved := 0; moved < 300; {
		_ = unix.Rename("swapped", a[0])
		info, err := os.Lstat(a[0])
		if err != nil {
			continue
		}
		if info.IsDir() {
			return errors.New("a folder was moved")
		}
		moved++
		check(os.Remove(a[0]))
	}
	return nil
}

// interrupted makes and removes names under a hail of signals.
func interrupted([]string) error {
	runtime.LockOSThread()
	pid, tid := os.Getpid(), unix.Gettid()
	go func() {
		for range 3000 { // on a slow machine, an endless hail could starve the calls
			_ = unix.Tgkill(pid, tid, unix.SIGURG)
			time.Sleep(100 * time.Microsecond)
		}
	}()
	for range 200 {
		fd, err := unix.Open("file", unix.O_CREAT|unix.O_EXCL|unix.O_WRONLY, 0o600)
		if err != nil || fd < 3 {
			return fmt.Errorf("open gave %d: %w", fd, err)
		}
		if err := errors.Join(unix.Close(fd), unix.Mkdir("dir", 0o700), unix.Rename("file", "dir/file"), unix.Unlink("dir/file"), unix.Rmdir("dir")); err != nil {
			return err
		}
	}
	return nil
}

// impatient waits for a writer that only comes once a signal has been handled.
func impatient(a []string) error {
	runtime.LockOSThread()
	pid, tid := os.Getpid(), unix.Gettid()
	handled := make(chan os.Signal, 1)
	signal.Notify(handled, unix.SIGALRM)
	go func() {
		time.Sleep(50 * time.Millisecond)
		check(unix.Tgkill(pid, tid, unix.SIGALRM))
		<-handled
		check(os.WriteFile(a[0], nil, 0))
	}()
	return second(unix.Open(a[0], unix.O_RDONLY, 0))
}

// dialNamesake binds an abstract name for packets, and dials it for a stream.
func dialNamesake(a []string) error {
	defer must(net.Listen("unixpacket", a[0])).Close()
	return second(net.Dial("unix", a[0]))
}

// dialFormerName binds and frees the abstract name a[0], makes a[1], waits for a[2], and dials.
func dialFormerName(a []string) error {
	check(must(net.Listen("unix", a[0])).Close())
	check(os.WriteFile(a[1], nil, 0o600))
	for unix.Access(a[2], unix.F_OK) != nil {
		time.Sleep(time.Millisecond)
	}
	return second(net.Dial("unix", a[0]))
}

// clearACL is chmod 0 by way of an access ACL: owner, group and others get nothing.
func clearACL(a []string) error {
	acl := []byte{2, 0, 0, 0}
	for _, tag := range []byte{0x01, 0x04, 0x20} {
		acl = append(acl, tag, 0, 0, 0, 0xff, 0xff, 0xff, 0xff)
	}
	return unix.Setxattr(a[0], "system.posix_acl_access", acl, 0)
}

// setIPOptions sets options that do nothing. A source route is set the same way.
func setIPOptions([]string) error {
	fd := must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
	return unix.SetsockoptString(fd, unix.IPPROTO_IP, unix.IP_OPTIONS, "\x01\x01\x01\x01")
}
