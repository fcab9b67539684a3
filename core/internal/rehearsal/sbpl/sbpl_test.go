package sbpl_test

import (
	"errors"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/rehearsal/sbpl"
)

const preamble = "(version 1)(allow default)"

var params = map[string]string{"HOME": "/Users/a\nb", "LONG": "/" + strings.Repeat("x", 2000)}

func file(path string) sbpl.Request {
	return sbpl.Request{Path: path, Vnode: "REGULAR-FILE", Mode: 0o600}
}

func host(h sbpl.Host, port uint16) sbpl.Request { return sbpl.Request{Host: h, Port: port} }

const read, connect = "file-read-data", "network-outbound"

var decisions = []struct {
	name, rules, operation string
	request                sbpl.Request
	want                   error
}{
	{"the last match wins", `(deny file-read* (subpath "/a"))(allow file-read* (literal "/a/b"))`, read, file("/a/b"), nil},
	{"a later rule that does not match changes nothing", `(deny file-read* (subpath "/a"))(allow file-read* (literal "/a/b"))`, read, file("/a/c"), syscall.EPERM},
	{"a named allow beats a later wildcard", `(allow file-read-data)(deny file-read*)`, read, file("/a"), nil},
	{"a named deny beats a later wildcard", `(deny file-write-unlink)(allow file-write*)`, "file-write-unlink", file("/a"), syscall.EPERM},
	{"a narrow wildcard beats a later wide one", `(deny file-read*)(allow file*)`, read, file("/a"), syscall.EPERM},
	{"file-write* does not cover links", `(deny file-write*)`, "file-link", file("/a"), nil},
	{"a later default wins", `(deny default)`, "lsopen", sbpl.Request{}, syscall.EPERM},
	{"a subpath ends at a slash", `(deny file-read* (subpath "/a"))`, read, file("/ab"), nil},
	{"a prefix does not", `(deny file-read* (prefix "/a"))`, read, file("/ab"), syscall.EPERM},
	{"paths ignore case and form", `(deny file-read* (subpath "/Café/straße"))`, read, file("/CAFE\u0301/STRASSE/x"), syscall.EPERM},
	{"regexes ignore case", `(deny file-read* (regex #"/\.zshrc$"))`, read, file("/a/.ZSHRC"), syscall.EPERM},
	{"regexes see bytes", `(deny file-read* (regex "^/.$"))`, read, file("/é"), nil},
	{"a group with ?: never matches", `(deny file-read* (regex "^/(?:a)"))`, read, file("/a"), nil},
	{"an escaped bracket is no such group", `(deny file-read* (regex #"^/\(?:a"))`, read, file("/:a"), syscall.EPERM},
	{"parameters are never parsed", `(deny file-read* (subpath (string-append (param "HOME") "/.ssh")))`, read, file("/Users/a\nb/.ssh"), syscall.EPERM},
	{"a parameter may be long", `(deny file-read* (literal (param "LONG")))`, read, file(params["LONG"]), syscall.EPERM},
	{"conditions combine", `(deny file-read* (require-all (vnode-type REGULAR-FILE) (require-not (file-mode #o0004))))`, read, file("/a"), syscall.EPERM},
	{"a filter can have a name", `(define (a) (subpath "/a"))(deny file-read* (require-not (a)))`, read, file("/b"), syscall.EPERM},
	{"a path filter matches a socket", `(deny network-outbound (subpath "/a"))`, connect, sbpl.Request{Socket: "/a/s"}, syscall.EPERM},
	{"every bit of a mode counts", `(deny file-read* (file-mode #o0404))`, read, file("/a"), nil},
	{"errno by name", `(begin (deny file-clone (with errno EXDEV) (with message "tag")))`, "file-clone", file("/a"), syscall.EXDEV},
	{"errno by its number on macOS", `(deny file-clone (with errno 45))`, "file-clone", file("/a"), syscall.ENOTSUP},
	{"file rules do not stop a connect", `(deny file* (subpath "/a"))`, connect, sbpl.Request{Socket: "/a/s"}, nil},
	{"socket rules do", `(deny network-outbound (remote unix-socket (subpath "/a")))`, connect, sbpl.Request{Socket: "/a/s"}, syscall.EPERM},
	{"one port can be allowed", `(deny network*)(allow network-outbound (remote ip "localhost:80"))`, connect, host(sbpl.Localhost, 80), nil},
	{"which leaves the others", `(deny network*)(allow network-outbound (remote ip "localhost:80"))`, connect, host(sbpl.Localhost, 81), syscall.EPERM},
	{"one port cannot be denied", `(deny network-outbound (remote ip "localhost:80"))`, connect, host(sbpl.Localhost, 80), nil},
	{"local on a connect admits all", `(deny network*)(allow network-outbound (local ip "localhost:*"))`, connect, host(sbpl.OtherHost, 80), nil},
}

func TestDecisions(t *testing.T) {
	for _, c := range decisions {
		p, err := sbpl.Compile(preamble+c.rules, params)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if got := p.Check(c.operation, c.request); !errors.Is(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

// rejections maps rules to words of their error.
var rejections = map[string]string{
	`(deny no-such-operation)`:                                                  "unbound variable: no-such-operation",
	`(deny file-ioctl (ioctl-command TIOCSTI))`:                                 "unbound variable: TIOCSTI",
	`(deny file-read* (vnode-type FOLDER))`:                                     "unbound variable: FOLDER",
	`(deny file-read* (near "/a"))`:                                             "unbound variable: near",
	`(deny (literal "/a"))`:                                                     "no operation",
	`(deny file-read* (literal (param "UNSET")))`:                               "not set",
	`(deny file-read* (regex "(?i)a"))`:                                         "dialect",
	`(deny file-read* (regex #"\d"))`:                                           "dialect",
	`(deny file-read* (regex "a{2}"))`:                                          "dialect",
	`(deny file-read* (regex "[é]"))`:                                           "dialect",
	`(deny file-read* (regex "(a"))`:                                            "does not compile",
	`(deny file-read* (literal "\u00e9"))`:                                      "unknown escape",
	"(deny file-read* (literal \"a\nb\"))":                                      "control character",
	`(allow network* (remote ip "10.0.0.1:80"))`:                                "host must be",
	`(allow process-exec (with no-sandbox))`:                                    "unknown modifier",
	`(begin (deny file-read*)`:                                                  "ends inside a list",
	`(deny file-read* (literal "` + strings.Repeat("x", 1024) + `"))`:           "longer than 1023",
	`(deny file-read*` + strings.Repeat(`(literal (param "LONG"))`, 33) + `)`:   "exceeds maximum",
	`(deny file-read*` + strings.Repeat(`(vnode-type DIRECTORY)`, 10_000) + `)`: "10000 filters",
}

func TestWhatDoesNotCompile(t *testing.T) {
	for rules, want := range rejections {
		if _, err := sbpl.Compile(preamble+rules, params); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", rules, err, want)
		}
	}
	if _, err := sbpl.Compile("(allow default)", nil); err == nil {
		t.Error("a profile needs a version")
	}
}

// Whatever the text, it is refused or gives a profile that answers, and that
// never denies what MayDeny has ruled out.
func FuzzCompile(f *testing.F) {
	for _, c := range decisions {
		f.Add(c.rules, c.request.Path)
	}
	for rules := range rejections {
		f.Add(rules[:min(len(rules), 100)], "/a")
	}
	f.Fuzz(func(t *testing.T, rules, path string) {
		p, err := sbpl.Compile(preamble+rules, params)
		if err != nil {
			return
		}
		for _, p.ExactCase = range []bool{false, true} {
			for _, operation := range []string{read, connect, "file-write-unlink", "signal"} {
				for _, r := range []sbpl.Request{file(path), {Socket: path}, host(sbpl.Localhost, 80), {Target: "others"}} {
					if !p.Allows(operation, r) && !p.MayDeny(operation) {
						t.Errorf("%s of %+v is denied, which was ruled out", operation, r)
					}
				}
			}
		}
	})
}
