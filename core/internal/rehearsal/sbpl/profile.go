// Package sbpl is a model of Seatbelt, the sandbox of macOS: it compiles a
// profile's text and decides operations by it. It is for tests only.
//
// Apple publishes no specification, so the model follows what people report of
// real Macs, traps included. It knows a part of the language, and refuses to
// compile the rest, as Seatbelt refuses a name that it does not know. It shares
// no code with Paddock's policy or with the generator that it is used to check.
package sbpl

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"
)

// A Profile is a compiled profile. It is safe for concurrent use.
type Profile struct {
	// ExactCase models a release or a volume on which names are not folded.
	ExactCase bool

	// chains holds each operation's rules, in the order in which they are tried.
	chains map[string][]*rule
}

type rule struct {
	operations []string
	filter     filter        // nil matches everything
	errno      syscall.Errno // 0 for a rule that allows
}

// A Request holds the arguments of one operation. Those that it lacks stay zero.
type Request struct {
	Path  string      // a file's real path
	Vnode string      // its type, as vnode-type names it
	Mode  fs.FileMode // its permissions
	// OwnPty marks a terminal that was made inside the sandbox.
	OwnPty bool

	Socket string // a unix socket's real path
	Host   Host   // an IP address, with Port
	Port   uint16

	Name   string // a service or a sysctl
	Target string // a process: "self", "same-sandbox" or "others"
	Number uint64 // an fcntl or ioctl command
}

// A Host is all that a profile can tell of an IP address.
type Host int

// The kinds of host.
const (
	Localhost Host = iota + 1 // any address of this machine
	OtherHost
)

// operations are the ones that the model knows. A wildcard covers every name
// that starts like it.
var operations = strings.Fields(`
	default
	file* file-clone file-ioctl file-link file-map-executable file-mount file-unmount
	file-read* file-read-data file-read-metadata file-read-xattr
	file-write* file-write-create file-write-data file-write-flags file-write-mode file-write-owner
	file-write-times file-write-unlink file-write-xattr
	network* network-bind network-inbound network-outbound
	process* process-exec process-fork process-info* process-info-pidinfo signal
	ipc* ipc-posix* ipc-posix-sem ipc-posix-shm
	mach* mach-lookup mach-priv-task-port
	sysctl* sysctl-read sysctl-write
	appleevent-send job-creation lsopen pseudo-tty system-fcntl system-socket
	user-preference-read user-preference-write
`)

// Compile reads a profile, and the parameters that -D would give it.
func Compile(text string, params map[string]string) (*Profile, error) {
	forms, err := parse(text)
	if err != nil {
		return nil, err
	}
	if len(forms) == 0 || forms[0].String() != "(version 1)" {
		return nil, errors.New("no version specified")
	}
	c := compiler{params: params, defined: map[string]filter{}}
	if err := c.forms(forms[1:]); err != nil {
		return nil, err
	}
	p := &Profile{chains: map[string][]*rule{}}
	for _, operation := range operations {
		for _, name := range namesFor(operation) {
			for _, r := range slices.Backward(c.rules) {
				if slices.Contains(r.operations, name) {
					p.chains[operation] = append(p.chains[operation], r)
				}
			}
		}
	}
	return p, nil
}

// namesFor lists the names that cover an operation, the narrowest first.
func namesFor(operation string) []string {
	names := []string{operation}
	for _, name := range slices.Backward(operations) {
		if prefix, wild := strings.CutSuffix(name, "*"); wild && name != operation && strings.HasPrefix(operation, prefix) {
			names = append(names, name)
		}
	}
	return append(names, "default")
}

func (p *Profile) chain(operation string) []*rule {
	if chain, ok := p.chains[operation]; ok || slices.Contains(operations, operation) {
		return chain
	}
	panic("sbpl: asked about the unknown operation " + operation)
}

// Check returns nil if the operation is allowed, and otherwise its errno.
//
// The last matching rule that names the operation decides. Only if there is none
// do the rules for ever wider wildcards count, wherever they stand in the text.
func (p *Profile) Check(operation string, r Request) error {
	s := subject{Request: r, operation: operation, exactCase: p.ExactCase}
	for _, rule := range p.chain(operation) {
		if rule.filter != nil && !rule.filter(&s) {
			continue
		}
		if rule.errno == 0 {
			return nil
		}
		return rule.errno
	}
	return syscall.EPERM
}

// Allows is [Profile.Check] as a boolean.
func (p *Profile) Allows(operation string, r Request) bool { return p.Check(operation, r) == nil }

// MayDeny reports false if the operation is allowed whatever its arguments are.
func (p *Profile) MayDeny(operation string) bool {
	for _, rule := range p.chain(operation) {
		if rule.errno != 0 || rule.filter == nil {
			return rule.errno != 0
		}
	}
	return true
}

// A compiler turns forms into rules.
type compiler struct {
	params  map[string]string
	defined map[string]filter
	rules   []*rule

	// Of the rule that is being compiled:
	denies    bool
	dataBytes int
}

func (c *compiler) forms(forms []expr) error {
	for _, form := range forms {
		var err error
		switch head, args := form.call(); head {
		case "begin":
			err = c.forms(args)
		case "define":
			err = c.define(args)
		case "allow", "deny":
			err = c.rule(head == "deny", args)
		default:
			err = unbound(form)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// define makes a procedure of no arguments that gives a filter. The model knows
// no other use of it.
func (c *compiler) define(args []expr) error {
	if len(args) != 2 || len(args[0].items) != 1 {
		return errors.New("define takes a name in brackets, and a filter")
	}
	c.denies, c.dataBytes = false, 0
	f, err := c.filter(args[1])
	name, _ := args[0].call()
	c.defined[name] = f
	return err
}

func (c *compiler) rule(denies bool, args []expr) (err error) {
	c.denies, c.dataBytes = denies, 0
	r := new(rule)
	if denies {
		r.errno = syscall.EPERM
	}
	var filters []expr
	for _, arg := range args {
		switch head, rest := arg.call(); {
		case arg.kind == symbol && slices.Contains(operations, arg.text):
			r.operations = append(r.operations, arg.text)
		case head == "with":
			if err := c.modify(r, rest); err != nil {
				return err
			}
		default:
			filters = append(filters, arg)
		}
	}
	if filters != nil {
		if r.filter, err = c.anyOf(filters); err != nil {
			return err
		}
	}
	if r.operations == nil {
		return errors.New("a rule names no operation")
	}
	c.rules = append(c.rules, r)
	return nil
}

// errnos holds what "with errno" can give, by name and by its number on macOS.
var errnos = map[string]syscall.Errno{
	"EPERM": syscall.EPERM, "1": syscall.EPERM, "ENOENT": syscall.ENOENT, "2": syscall.ENOENT,
	"EACCES": syscall.EACCES, "13": syscall.EACCES, "EXDEV": syscall.EXDEV, "18": syscall.EXDEV,
	"EROFS": syscall.EROFS, "30": syscall.EROFS, "ENOTSUP": syscall.ENOTSUP, "45": syscall.ENOTSUP,
}

// modify applies the arguments of a "with" form. The model keeps no log.
func (c *compiler) modify(r *rule, args []expr) (err error) {
	switch form := (expr{kind: list, items: args}); {
	case form.String() == "(report)", form.String() == "(no-log)", form.String() == "(no-report)":
	case len(args) == 2 && args[0].is("message"):
		_, err = c.text(args[1])
	case len(args) == 2 && args[0].is("errno") && c.denies && args[1].kind == symbol && errnos[args[1].text] != 0:
		r.errno = errnos[args[1].text]
	default:
		err = fmt.Errorf("unknown modifier %s", form)
	}
	return err
}

// maxData is the most bytes that Seatbelt keeps in one piece of compiled data.
// The model counts the strings of one rule as such a piece.
const maxData = 65535

// text evaluates an expression that gives a string.
func (c *compiler) text(e expr) (string, error) {
	value := e.text
	switch head, args := e.call(); {
	case e.kind == quoted:
	case head == "param" && len(args) == 1 && args[0].kind == quoted:
		var set bool
		if value, set = c.params[args[0].text]; !set {
			return "", fmt.Errorf("the parameter %s is not set", args[0])
		}
	case head == "string-append":
		parts, err := c.texts(args)
		return strings.Join(parts, ""), err
	default:
		return "", fmt.Errorf("expected a string, got %s", e)
	}
	if c.dataBytes += len(value); c.dataBytes > maxData {
		return "", fmt.Errorf("data object length %d exceeds maximum (%d)", c.dataBytes, maxData)
	}
	return value, nil
}

func (c *compiler) texts(args []expr) (values []string, err error) {
	values = make([]string, len(args))
	for i, arg := range args {
		if values[i], err = c.text(arg); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func unbound(e expr) error {
	if head, _ := e.call(); head != "" {
		return fmt.Errorf("unbound variable: %s", head)
	}
	return fmt.Errorf("unbound variable: %s", e)
}
