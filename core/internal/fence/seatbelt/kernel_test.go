package seatbelt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// A kernel evaluates a profile's text the way that Seatbelt is reported to. It
// shares no code with the generator, and panics on whatever Seatbelt is known
// to reject or to misread.
type kernel struct {
	rules []rule
	// exactCase models a release or a volume where paths are not folded.
	exactCase bool
	folded    map[string]string
}

type rule struct {
	allow      bool
	operations []string
	filters    []node
}

// A node is a symbol, a string or a list.
type node struct {
	text string
	list []node
}

// A request is one operation's arguments.
type request struct {
	path, vnode    string // a file
	socket         string // a unix socket's path
	host           string // or an IP peer
	name           string // a service or a sysctl
	target, number string
	ownPty         bool
}

func load(p Profile) *kernel {
	params := map[string]string{}
	for _, param := range p.Params {
		name, value, _ := strings.Cut(param, "=")
		params[name] = value
	}
	k := &kernel{folded: map[string]string{}}
	forms, rest := parse(p.Text+")", params)
	if rest != "" || forms[0].list[0].text != "version" {
		panic("not a profile")
	}
	for _, f := range forms[1:] {
		r := rule{allow: f.list[0].text == "allow"}
		if !r.allow && f.list[0].text != "deny" {
			panic("unknown action " + f.list[0].text)
		}
		for _, item := range f.list[1:] {
			if item.list == nil {
				r.operations = append(r.operations, item.text)
			} else {
				r.filters = append(r.filters, item)
			}
		}
		k.rules = append(k.rules, r)
	}
	return k
}

// parse reads nodes up to a closing bracket.
func parse(text string, params map[string]string) (nodes []node, rest string) {
	for {
		var n node
		switch text = strings.TrimLeft(text, " \n"); text[0] {
		case ')':
			return nodes, text[1:]
		case ';':
			_, text, _ = strings.Cut(text, "\n")
			continue
		case '(':
			if n.list, text = parse(text[1:], params); n.list[0].text == "param" {
				value, ok := params[n.list[1].text]
				if !ok {
					panic("unset parameter")
				}
				n = node{text: value}
			}
		case '"':
			n.text, text = parseString(text[1:])
		default:
			end := strings.IndexAny(text, " \n()")
			n.text, text = text[:end], text[end:]
		}
		nodes = append(nodes, n)
	}
}

func parseString(text string) (value, rest string) {
	var b []byte
	for i := 0; ; i++ {
		switch c := text[i]; {
		case c == '"':
			return string(b), text[i+1:]
		case c < ' ' || len(b) == 1023:
			panic("a control character, or too long a string")
		case c == '\\':
			if i++; text[i] != '\\' && text[i] != '"' {
				panic("unknown escape")
			}
		}
		b = append(b, text[i])
	}
}

// allows looks for the last matching rule that names the operation, and only
// then at ever wider wildcards.
func (k *kernel) allows(operation string, r request) bool {
	names := []string{operation}
	for _, wildcard := range []string{"file-read*", "file-write*", "network*", "process-info*"} {
		if strings.HasPrefix(operation, strings.TrimSuffix(wildcard, "*")) {
			names = append(names, wildcard)
		}
	}
	for _, name := range append(names, "default") {
		for _, rule := range slices.Backward(k.rules) {
			if slices.Contains(rule.operations, name) && (rule.filters == nil || k.any(rule.filters, r)) {
				return rule.allow
			}
		}
	}
	return false
}

func (k *kernel) any(filters []node, r request) bool {
	return slices.ContainsFunc(filters, func(f node) bool { return k.matches(f, r) })
}

func (k *kernel) matches(f node, r request) bool {
	head, args := f.list[0].text, f.list[1:]
	arg := args[0].text
	switch head {
	case "require-any":
		return k.any(args, r)
	case "require-all":
		return !slices.ContainsFunc(args, func(f node) bool { return !k.matches(f, r) })
	case "require-not":
		return !k.matches(args[0], r)
	case "subpath":
		return r.path != "" && policy.Within(k.fold(r.path), k.fold(arg))
	case "literal", "path-literal":
		return k.fold(r.path) == k.fold(arg)
	case "regex", "path-regex":
		return compile(arg).MatchString(asBytes(r.path))
	case "vnode-type":
		return r.vnode == arg
	case "extension":
		return r.ownPty
	case "global-name":
		return r.name == arg
	case "sysctl-name-prefix", "global-name-prefix":
		return strings.HasPrefix(r.name, arg)
	case "target":
		return r.target == arg
	case "fcntl-command", "ioctl-command":
		return slices.ContainsFunc(args, func(n node) bool { return n.text == r.number })
	case "local", "remote":
		if arg == "unix-socket" {
			return r.socket != "" && (len(args) == 1 || k.any(args[1:], request{path: r.socket}))
		}
		if arg == "ip" && args[1].text == "localhost:*" {
			return r.host == "localhost"
		}
	}
	panic(fmt.Sprint("unknown filter ", f))
}

func (k *kernel) fold(path string) string {
	if k.exactCase {
		return path
	}
	if _, ok := k.folded[path]; !ok {
		k.folded[path] = policy.Fold(path)
	}
	return k.folded[path]
}

var (
	compiled sync.Map
	// dialect admits escaped punctuation, ASCII classes, and operators other than "." and "{".
	dialect = regexp.MustCompile(`^(\\[[:punct:]]|\[\^?[ -\[^-~]+\]|[^\\.\[\]{}])*$`)
)

func compile(text string) *regexp.Regexp {
	if re, ok := compiled.Load(text); ok {
		return re.(*regexp.Regexp)
	}
	if !dialect.MatchString(text) || strings.Contains(strings.ReplaceAll(text, `\(`, ""), "(?") {
		panic("outside Seatbelt's dialect: " + text)
	}
	re := regexp.MustCompile(asBytes(text))
	compiled.Store(text, re)
	return re
}

// asBytes gives each byte a character of its own, as a byte-wise matcher sees them.
func asBytes(s string) string {
	runes := make([]rune, len(s))
	for i := range len(s) {
		runes[i] = rune(s[i])
	}
	return string(runes)
}

const (
	file    = "REGULAR-FILE"
	folder  = "DIRECTORY"
	symlink = "SYMLINK"
	socket  = "SOCKET"
)

func (k *kernel) reads(path string) bool {
	return k.allows("file-read-data", request{path: path, vnode: file})
}

func (k *kernel) writes(path string) bool {
	return k.allows("file-write-data", request{path: path, vnode: file})
}

func (k *kernel) creates(path, vnode string) bool {
	return k.allows("file-write-create", request{path: path, vnode: vnode})
}

func (k *kernel) removes(path, vnode string) bool {
	return k.allows("file-write-unlink", request{path: path, vnode: vnode})
}

func (k *kernel) connects(path string) bool {
	return k.allows("network-outbound", request{socket: path})
}
