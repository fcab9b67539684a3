package proxy

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const maxHead = 64 << 10

// A head is the start of an HTTP/1 message: its first line and its fields.
type head struct {
	first  string
	fields []string
}

func readHead(in *bufio.Reader) (head, error) {
	var lines []string
	var line []byte
	for range maxHead {
		b, err := in.ReadByte()
		if err != nil {
			return head{}, fmt.Errorf("reading the HTTP head: %w", err)
		}
		if b != '\n' {
			line = append(line, b)
			continue
		}
		text := strings.TrimSuffix(string(line), "\r")
		line = line[:0]
		switch {
		case strings.ContainsAny(text, "\r\x00"):
			return head{}, errors.New("the HTTP head holds a control character")
		case strings.HasPrefix(text, " ") || strings.HasPrefix(text, "\t"):
			if len(lines) < 2 {
				return head{}, errors.New("the HTTP head starts with a folded line")
			}
			lines[len(lines)-1] += text
		case text != "":
			lines = append(lines, text)
		case len(lines) > 0:
			return head{first: lines[0], fields: lines[1:]}, nil
		}
	}
	return head{}, fmt.Errorf("the HTTP head is over %d KB", maxHead>>10)
}

func (h head) String() string {
	return strings.Join(slices.Concat([]string{h.first}, h.fields, []string{"", ""}), "\r\n")
}

// without drops the fields of the given lower-case names.
func (h head) without(names ...string) head {
	h.fields = slices.DeleteFunc(slices.Clone(h.fields), func(field string) bool {
		name, _, _ := strings.Cut(field, ":")
		return slices.Contains(names, strings.ToLower(strings.TrimSpace(name)))
	})
	return h
}

// closing makes this exchange the connection's last, so that a client's next
// request, which may be for another host, is judged afresh. A switch of
// protocol, as to WebSocket, is the last by nature.
func (h head) closing() head {
	connection := "Connection: close"
	if len(h.without("upgrade").fields) < len(h.fields) && !h.isFinalResponse() {
		connection = "Connection: Upgrade"
	}
	h = h.without("connection", "keep-alive", "proxy-connection", "proxy-authorization")
	h.fields = append(h.fields, connection)
	return h
}

// status gives a response's code, and "" for a request.
func (h head) status() string {
	if words := strings.Fields(h.first); len(words) > 1 && strings.HasPrefix(words[0], "HTTP/") {
		return words[1]
	}
	return ""
}

func (h head) isFinalResponse() bool { return h.status() != "" && h.status()[0] != '1' }

// copyResponseHeads passes on any interim heads, then the last one.
func copyResponseHeads(client io.Writer, server *bufio.Reader) error {
	for {
		h, err := readHead(server)
		if err != nil {
			return err
		}
		last := !strings.HasPrefix(h.status(), "1") || h.status() == "101"
		if last {
			h = h.closing()
		}
		if _, err := io.WriteString(client, h.String()); err != nil || last {
			return err
		}
	}
}

// A request is what a client asks of the proxy.
type request struct {
	head
	method, version string
	url             *url.URL
	host            string
	port            uint16
}

func readRequest(in *bufio.Reader) (*request, error) {
	h, err := readHead(in)
	if err != nil {
		return nil, err
	}
	words := strings.Split(h.first, " ")
	if len(words) != 3 || !strings.HasPrefix(words[2], "HTTP/1.") {
		return nil, errors.New("this is not an HTTP/1 request")
	}
	r := &request{head: h, method: words[0], version: words[2]}
	target, defaultPort := words[1], "80"
	if r.tunnel() {
		target, defaultPort = "http://"+target, "443"
	}
	r.url, err = url.Parse(target)
	if err != nil || r.url.Scheme != "http" || r.url.Hostname() == "" {
		return nil, errors.New("the proxy takes an http:// URL, or CONNECT host:port")
	}
	port, err := strconv.ParseUint(cmp.Or(r.url.Port(), defaultPort), 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%s is not a port", r.url.Port())
	}
	r.host, r.port = r.url.Hostname(), uint16(port)
	return r, nil
}

func (r *request) tunnel() bool { return r.method == "CONNECT" }

func (r *request) address() string { return net.JoinHostPort(r.host, strconv.Itoa(int(r.port))) }

// forwarded gives the head as the server should see it. Host comes from the
// URL, which is what was judged.
func (r *request) forwarded() string {
	h := r.without("host").closing()
	h.first = r.method + " " + r.url.RequestURI() + " " + r.version
	h.fields = slices.Insert(h.fields, 0, "Host: "+r.url.Host)
	return h.String()
}
