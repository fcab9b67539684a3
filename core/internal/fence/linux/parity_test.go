//go:build linux

package linux_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// oddNames are tried with each call, in the folder that furnish makes.
var oddNames = []string{
	"file", "file/", "file/.", "file/x", "twin", "dir", "dir/", "dir/.", "dir/..", "dir/new", "full", "full//x",
	"new", "new/", "new/.", "new/x", "", ".", "tofile", "tofile/", "todir", "todir/", "todir/../file",
	"dangling", "dangling/", "toslash", "loop", "loop/x", "/proc/self/cwd/file", "/proc/self/cwd/new", "/proc/self/cwd/todir/",
	strings.Repeat("n", 256), strings.Repeat("./", 2048),
}

func furnish() {
	for _, err := range []error{
		os.Mkdir("dir", 0o755), os.Mkdir("full", 0o755), os.WriteFile("full/x", nil, 0o644),
		os.WriteFile("file", []byte("text"), 0o644), os.Link("file", "twin"),
		os.Symlink("file", "tofile"), os.Symlink("dir", "todir"), os.Symlink("new", "dangling"),
		os.Symlink("new/", "toslash"), os.Symlink("loop", "loop"),
	} {
		check(err)
	}
}

func inventory() (text string) {
	check(filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if info := must(entry.Info()); info.Mode().IsRegular() {
			text += fmt.Sprint(" ", name, ":", info.Mode(), ":", info.Size())
		} else {
			text += fmt.Sprint(" ", name, ":", info.Mode())
		}
		return err
	}))
	return text
}

type oddCall struct {
	name string
	do   func(path string) error
}

func oddCalls() []oddCall {
	const here = unix.AT_FDCWD
	calls := []oddCall{
		{"mkdir", func(p string) error { return unix.Mkdir(p, 0o777) }},
		{"mkfifo", func(p string) error { return unix.Mkfifo(p, 0o666) }},
		{"symlink", func(p string) error { return unix.Symlink("file", p) }},
		{"unlink", unix.Unlink},
		{"rmdir", unix.Rmdir},
		{"truncate", func(p string) error { return unix.Truncate(p, 1) }},
		{"chmod", func(p string) error { return unix.Chmod(p, 0o750) }},
		{"lchown", func(p string) error { return unix.Lchown(p, -1, -1) }},
		{"lutimes", func(p string) error { return unix.Lutimes(p, nil) }},
		{"lsetxattr", func(p string) error { return unix.Lsetxattr(p, "user.test", nil, unix.XATTR_REPLACE) }},
		{"link to", func(p string) error { return unix.Link("file", p) }},
		{"link from", func(p string) error { return unix.Link(p, "other") }},
		{"link through", func(p string) error { return unix.Linkat(here, p, here, "other", unix.AT_SYMLINK_FOLLOW) }},
		{"rename from", func(p string) error { return unix.Rename(p, "other") }},
		{"rename a file to", func(p string) error { return unix.Rename("file", p) }},
		{"rename a folder to", func(p string) error { return unix.Rename("dir", p) }},
		{"rename to a vacant", func(p string) error { return unix.Renameat2(here, "file", here, p, unix.RENAME_NOREPLACE) }},
		{"exchange", func(p string) error { return exchange("file", p) }},
	}
	for _, flags := range []int{
		unix.O_RDONLY, unix.O_NOFOLLOW, unix.O_WRONLY | unix.O_TRUNC, unix.O_RDWR | unix.O_DIRECTORY, unix.O_RDWR | unix.O_TMPFILE,
		unix.O_CREAT, unix.O_CREAT | unix.O_EXCL, unix.O_CREAT | unix.O_WRONLY | unix.O_NOFOLLOW,
	} {
		calls = append(calls, oddCall{fmt.Sprintf("open %#o", flags), func(p string) error {
			fd, err := unix.Open(p, flags, 0o666)
			if err == nil {
				unix.Close(fd)
			}
			return err
		}})
	}
	return calls
}

// tryOddCalls prints what each call answers and leaves behind, working below a[0].
func tryOddCalls(a []string) error {
	round, clean := 0, ""
	for _, call := range oddCalls() {
		for _, name := range oddNames {
			if clean == "" {
				round++
				folder := filepath.Join(a[0], itoa(round))
				check(os.MkdirAll(folder, 0o755))
				check(os.Chdir(folder))
				furnish()
				clean = inventory()
			}
			err, left := call.do(name), inventory()
			if left == clean {
				left = ""
			} else {
				clean = ""
			}
			fmt.Printf("%s %.30q: %v%s\n", call.name, name, err, left)
		}
	}
	return nil
}

func TestBrokeredCallsAnswerAsTheKernelDoes(t *testing.T) {
	m := newMachine(t)
	want := strings.Split(m.bare("act odd $HOME/bare"), "\n")
	r := m.sh("act odd $HOME/fenced")
	got := strings.Split(r.output, "\n")
	if !r.ok || len(got) != len(want) || len(r.denials) > 0 {
		t.Fatalf("%+v", r)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("\nbroker: %s\nkernel: %s", got[i], want[i])
		}
	}
}
