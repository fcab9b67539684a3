package sbpl

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// maxGroup is the number of filters in one group at which Seatbelt fails.
const maxGroup = 10_000

// A filter reports whether a rule applies.
type filter func(*subject) bool

// A subject is a request while it is being decided.
type subject struct {
	Request
	operation string
	exactCase bool

	folded, bytewise string // forms of the path, each made when first needed
}

// path is what path filters see: a file's, or a unix socket's.
func (s *subject) path() string { return s.Path + s.Socket }

// fold gives one spelling to the names that APFS takes for the same.
func fold(name string) string { return norm.NFD.String(cases.Fold().String(norm.NFD.String(name))) }

// vnodeTypes are the values of vnode-type.
var vnodeTypes = []string{"REGULAR-FILE", "DIRECTORY", "SYMLINK", "SOCKET", "FIFO", "CHARACTER-DEVICE", "BLOCK-DEVICE"}

func (c *compiler) filter(e expr) (filter, error) {
	head, args := e.call()
	if f, ok := c.defined[head]; ok && head != "" && len(args) == 0 {
		return f, nil
	}
	if len(args) == 0 {
		return nil, unbound(e)
	}
	switch head {
	case "require-any":
		return c.anyOf(args)
	case "require-all":
		all, err := compileEach(args, c.filter)
		return func(s *subject) bool { return !slices.ContainsFunc(all, func(f filter) bool { return !f(s) }) }, err
	case "require-not":
		if len(args) > 1 {
			return nil, fmt.Errorf("too many arguments in %s", e)
		}
		inner, err := c.filter(args[0])
		return func(s *subject) bool { return !inner(s) }, err
	case "local", "remote":
		return c.address(head == "local", args)
	}
	// Each argument of any other filter is an alternative.
	return anyOf(args, func(arg expr) (filter, error) { return c.simpleFilter(head, arg) })
}

func compileEach(args []expr, compile func(expr) (filter, error)) (filters []filter, err error) {
	if len(args) >= maxGroup {
		return nil, fmt.Errorf("a group holds %d filters", len(args))
	}
	filters = make([]filter, len(args))
	for i, arg := range args {
		if filters[i], err = compile(arg); err != nil {
			return nil, err
		}
	}
	return filters, nil
}

func anyOf(args []expr, compile func(expr) (filter, error)) (filter, error) {
	all, err := compileEach(args, compile)
	if len(all) == 1 {
		return all[0], nil
	}
	return func(s *subject) bool { return slices.ContainsFunc(all, func(f filter) bool { return f(s) }) }, err
}

func (c *compiler) anyOf(args []expr) (filter, error) { return anyOf(args, c.filter) }

func (c *compiler) simpleFilter(head string, arg expr) (filter, error) {
	switch head {
	case "vnode-type":
		if arg.kind == symbol && slices.Contains(vnodeTypes, arg.text) {
			return func(s *subject) bool { return s.Vnode == arg.text }, nil
		}
		return nil, unbound(arg)
	case "target":
		if arg.is("self") || arg.is("same-sandbox") || arg.is("others") {
			return func(s *subject) bool { return s.Target == arg.text }, nil
		}
		return nil, unbound(arg)
	case "file-mode":
		n, err := number(arg)
		return func(s *subject) bool { return s.Vnode != "" && s.Mode&fs.FileMode(n) == fs.FileMode(n) }, err
	case "fcntl-command", "ioctl-command":
		n, err := number(arg)
		return func(s *subject) bool { return s.Number == n }, err
	}

	text, err := c.text(arg)
	switch head {
	case "literal", "path", "path-literal":
		return pathFilter(text, func(path, literal string) bool { return path == literal }), err
	case "prefix", "path-prefix":
		return pathFilter(text, strings.HasPrefix), err
	case "subpath":
		return pathFilter(text, func(path, root string) bool {
			rest, ok := strings.CutPrefix(path, root)
			return ok && (rest == "" || rest[0] == '/' || root == "/")
		}), err
	case "regex", "path-regex":
		if err != nil {
			return nil, err
		}
		return regexFilter(text)
	case "extension":
		return func(s *subject) bool { return s.OwnPty && text == "com.apple.sandbox.pty" }, err
	case "global-name", "sysctl-name":
		return func(s *subject) bool { return s.Name == text }, err
	case "global-name-prefix", "sysctl-name-prefix":
		return func(s *subject) bool { return s.Name != "" && strings.HasPrefix(s.Name, text) }, err
	}
	return nil, unbound(expr{text: head})
}

// number reads a decimal number, or one that starts with #o or #x.
func number(e expr) (uint64, error) {
	digits, base := e.text, 10
	if rest, ok := strings.CutPrefix(digits, "#o"); ok {
		digits, base = rest, 8
	} else if rest, ok := strings.CutPrefix(digits, "#x"); ok {
		digits, base = rest, 16
	}
	n, err := strconv.ParseUint(digits, base, 32)
	if err != nil || e.kind != symbol {
		return 0, unbound(e)
	}
	return n, nil
}

// pathFilter compares the path with text, in any letter case and Unicode form.
func pathFilter(text string, matches func(path, text string) bool) filter {
	folded := fold(text)
	return func(s *subject) bool {
		switch {
		case s.path() == "":
			return false
		case s.exactCase:
			return matches(s.path(), text)
		case s.folded == "":
			s.folded = fold(s.path())
		}
		return matches(s.folded, folded)
	}
}

// address compiles the arguments of a "local" or "remote" filter.
func (c *compiler) address(local bool, args []expr) (filter, error) {
	// A connect is described by its remote end, and a bind or a listen by its local one.
	describes := func(s *subject) bool { return local != (s.operation == "network-outbound") }
	switch protocol := args[0]; {
	case protocol.is("unix-socket") && len(args) == 1:
		return func(s *subject) bool { return describes(s) && s.Socket != "" }, nil
	case protocol.is("unix-socket"):
		paths, err := c.anyOf(args[1:])
		return func(s *subject) bool { return describes(s) && s.Socket != "" && paths(s) }, err
	case !protocol.is("ip") && !protocol.is("tcp"): // the model takes every IP socket for TCP
		return nil, unbound(protocol)
	}
	given, err := c.texts(args[1:])
	if err != nil {
		return nil, err
	}
	text := strings.Join(given, " ")
	if text == "" {
		text = "*:*"
	}
	host, portText, _ := strings.Cut(text, ":")
	port, err := strconv.ParseUint(portText, 10, 16)
	if host != "*" && host != "localhost" || portText != "*" && err != nil {
		return nil, fmt.Errorf("host must be * or localhost, and port * or a number, in the address %q", text)
	}
	// Seatbelt drops the denial of some single ports, so the model drops all.
	dropped := c.denies && portText != "*"
	return func(s *subject) bool {
		if s.Host == 0 || dropped {
			return false
		}
		if !describes(s) { // the local end of a connect has no address yet, and fits any
			return local
		}
		return (host == "*" || s.Host == Localhost) && (portText == "*" || uint64(s.Port) == port)
	}, nil
}
