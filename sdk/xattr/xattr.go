// Package xattr copies extended attributes between open files. It never goes by
// path, where a link could be swapped in, as github.com/pkg/xattr does on macOS.
package xattr

import (
	"bytes"
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Copy makes the extended attributes of to equal to those of from.
// On Linux these include the access control list, which to may have inherited.
// It copies all that it can, even after an error.
func Copy(to, from *os.File) error {
	fd := int(to.Fd())
	want, errWant := attributes(int(from.Fd()))
	have, errHave := attributes(fd)
	errs := []error{errWant, errHave}
	for name, value := range want {
		if now, ok := have[name]; !ok || !bytes.Equal(now, value) {
			errs = append(errs, unix.Fsetxattr(fd, name, value, 0))
		}
	}
	const acl = "system.posix_acl_access"
	if have[acl] != nil && want[acl] == nil {
		errs = append(errs, unix.Fremovexattr(fd, acl))
	}
	return errors.Join(errs...)
}

// attributes leaves out those that the system keeps for itself, and would not
// let anyone copy.
func attributes(fd int) (map[string][]byte, error) {
	list, err := sized(func(buf []byte) (int, error) { return unix.Flistxattr(fd, buf) })
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	values := map[string][]byte{}
	for name := range strings.SplitSeq(string(list), "\x00") {
		switch name {
		case "", "com.apple.provenance", "com.apple.macl", "security.ima", "security.evm", "security.capability":
			continue
		}
		if values[name], err = sized(func(buf []byte) (int, error) { return unix.Fgetxattr(fd, name, buf) }); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// sized makes a call that tells how large its buffer must be when given none.
func sized(get func([]byte) (int, error)) ([]byte, error) {
	n, err := get(nil)
	if err != nil || n == 0 {
		return nil, err
	}
	buf := make([]byte, n)
	n, err = get(buf)
	return buf[:max(n, 0)], err
}
