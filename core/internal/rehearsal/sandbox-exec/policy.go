//go:build linux

package main

import (
	"io/fs"
	"net"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux/broker"
	"github.com/paddock-mcp/paddock/core/internal/rehearsal/sbpl"
)

// profilePolicy is the [broker.Policy] that puts each call to a profile, as the
// operations that Seatbelt would check for it.
type profilePolicy struct{ profile *sbpl.Profile }

// fileOperations names what Seatbelt checks for each of the broker's operations.
var fileOperations = []struct {
	ops  broker.Op
	name string
}{
	{broker.Create, "file-write-create"},
	{broker.Read, "file-read-data"},
	{broker.Stat, "file-read-metadata"},
	{broker.Write | broker.Truncate, "file-write-data"},
	{broker.Remove, "file-write-unlink"},
	{broker.Chmod | broker.SetACL, "file-write-mode"},
	{broker.Chown, "file-write-owner"},
	{broker.SetTimes, "file-write-times"},
	{broker.SetXattr, "file-write-xattr"},
	{broker.Exec, "process-exec"},
}

var networkOperations = map[broker.Op]string{
	broker.Bind: "network-bind", broker.Listen: "network-inbound", broker.Connect: "network-outbound",
}

var vnodeTypes = map[uint32]string{
	unix.S_IFREG: "REGULAR-FILE", unix.S_IFDIR: "DIRECTORY", unix.S_IFLNK: "SYMLINK", unix.S_IFSOCK: "SOCKET",
	unix.S_IFIFO: "FIFO", unix.S_IFCHR: "CHARACTER-DEVICE", unix.S_IFBLK: "BLOCK-DEVICE",
}

func (p profilePolicy) CheckFile(op broker.Op, f broker.File) error {
	switch {
	case op == broker.CreateUnnamed: // macOS has no such thing, and programs have another way
		return unix.EOPNOTSUPP
	case op == broker.Exec && f.Stat.Mode&unix.S_ISUID != 0:
		return unix.EPERM
	case op&broker.Create != 0: // whoever may make a file gets it open
		op &^= broker.Read | broker.Write
	}
	for _, each := range fileOperations {
		if op&each.ops != 0 {
			if err := p.checkFile(f, each.name); err != nil {
				return err
			}
		}
	}
	if operation, ok := networkOperations[op&^broker.Create]; ok {
		return p.profile.Check(operation, sbpl.Request{Socket: f.Path})
	}
	return nil
}

// checkFile returns the first refusal of some operations on a file.
func (p profilePolicy) checkFile(f broker.File, operations ...string) error {
	request := sbpl.Request{
		Path: macPath(f.Path), Vnode: vnodeTypes[f.Stat.Mode&unix.S_IFMT], Mode: fs.FileMode(f.Stat.Mode).Perm(), OwnPty: f.Own,
	}
	for _, operation := range operations {
		if operation = macOperation(operation, f); operation == "" {
			continue
		}
		if err := p.profile.Check(operation, request); err != nil {
			return err
		}
	}
	return nil
}

// CheckLink also refuses, as the kernel does, a second name for a file that
// cannot be both read and written under its first.
func (p profilePolicy) CheckLink(f broker.File, to string) error {
	if err := p.checkFile(f, "file-link", "file-read-data", "file-write-data"); err != nil {
		return err
	}
	f.Path = to
	return p.checkFile(f, "file-write-create")
}

// Rename counts as the removal of one name and the creation of another. Nothing
// is asked about the contents of a folder that moves.
func (p profilePolicy) Rename(m *broker.Move) error {
	if err := p.checkMove(m.From, m.To); err != nil {
		return err
	}
	if replaced, err := m.Replaced(); err == nil {
		if err = p.checkFile(replaced, "file-write-unlink"); err == nil && m.Exchange {
			err = p.checkMove(replaced, m.From.Path)
		}
		if err != nil {
			return err
		}
	}
	return m.ByRename()
}

func (p profilePolicy) checkMove(f broker.File, to string) error {
	if err := p.checkFile(f, "file-write-unlink"); err != nil {
		return err
	}
	f.Path = to
	return p.checkFile(f, "file-write-create")
}

func (p profilePolicy) CheckAddress(op broker.Op, address netip.AddrPort) error {
	if !address.IsValid() { // netlink or an abstract name, which macOS does not have
		return nil
	}
	request := sbpl.Request{Host: sbpl.OtherHost, Port: address.Port()}
	if isLocalhost(address.Addr()) {
		request.Host = sbpl.Localhost
	}
	return p.profile.Check(networkOperations[op], request)
}

// isLocalhost tells what a profile means by localhost: every address of this
// machine, but none in the form ::ffff:127.0.0.1.
func isLocalhost(host netip.Addr) bool {
	if host.Is4In6() {
		return false
	}
	if host.IsLoopback() || host.IsUnspecified() {
		return true
	}
	own, _ := net.InterfaceAddrs() // without them, only loopback is local
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(host.AsSlice())
	})
}

func (p profilePolicy) CheckProcess(op broker.Op, target broker.Target) error {
	request := sbpl.Request{Target: "others"}
	switch {
	case target.Self:
		request.Target = "self"
	case target.Inside:
		request.Target = "same-sandbox"
	}
	switch {
	case op != broker.Limit:
		return p.profile.Check("signal", request)
	case target.Inside:
		return nil
	}
	return unix.EPERM // macOS has no way to reach another process's limits
}

// Changing does nothing: Seatbelt tells nobody of a change.
func (profilePolicy) Changing(broker.Op, string, string) error { return nil }
