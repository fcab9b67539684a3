package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
)

// A world is a proxy on a made-up network. Names resolve from a table, and every
// dial lands on the test's own server, so nothing leaves the machine even if the
// proxy fails to refuse.
type world struct {
	*Proxy
	mu                       sync.Mutex
	lookups, dials, refusals []string
}

const deadAddress = "192.0.2.99"

var names = map[string][]string{
	"example.test":      {"192.0.2.1"},
	"api.wild.test":     {"192.0.2.2"},
	"slow.wild.test":    {deadAddress, "192.0.2.3"},
	"v4.wild.test":      {"169.254.0.7"},
	"v6.wild.test":      {"fe80::7"},
	"mapped.wild.test":  {"::ffff:169.254.0.7"},
	"second.wild.test":  {"192.0.2.4", "169.254.0.7"},
	"private.wild.test": {"fd00:ec2::7"},
}

func newWorld(t *testing.T, server net.Listener) *world {
	t.Helper()
	w := new(world)
	note := func(list *[]string, entry string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		*list = append(*list, entry)
	}
	out := network{
		lookup: func(_ context.Context, _, host string) (addrs []netip.Addr, _ error) {
			note(&w.lookups, host)
			for _, a := range names[host] {
				addrs = append(addrs, netip.MustParseAddr(a))
			}
			if addrs == nil {
				return nil, errors.New("no such host")
			}
			return addrs, nil
		},
		dial: func(ctx context.Context, _, address string) (net.Conn, error) {
			note(&w.dials, address)
			if strings.HasPrefix(address, deadAddress) {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return net.Dial("tcp", server.Addr().String())
		},
	}
	var err error
	w.Proxy, err = start(Hosts{"example.test", "*.wild.test"}, func(d fence.Denial) { note(&w.refusals, d.String()) }, out)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.listener.Close() })
	return w
}

func (w *world) seen() (lookups, dials, refusals []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lookups, w.dials, w.refusals
}

func (w *world) client(server *httptest.Server) *http.Client {
	transport := server.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: w.listener.Addr().String()})
	transport.ExpectContinueTimeout = time.Minute
	if server.TLS != nil {
		transport.TLSClientConfig.ServerName = "example.com" // the name in httptest's certificate
	}
	return &http.Client{Transport: transport, Timeout: 30 * time.Second}
}

func (w *world) raw(t *testing.T, request string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", w.listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	_, _ = io.WriteString(conn, request)
	return conn
}

var echo = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s %s [%s] %d", r.Method, r.Host, r.RequestURI, r.Header.Get("Proxy-Authorization"), len(body))
})

func fetch(t *testing.T, client *http.Client, method, url string, body io.Reader, header ...string) (int, string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, body)
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(header, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode, string(text)
}

func plainWorld(t *testing.T) (*world, *http.Client) {
	server := httptest.NewServer(echo)
	t.Cleanup(server.Close)
	w := newWorld(t, server.Listener)
	return w, w.client(server)
}

func TestPlainRequestsReachListedHosts(t *testing.T) {
	w, client := plainWorld(t)
	_, got := fetch(t, client, "GET", "http://example.test/a%2Fb?q=1", nil, "Proxy-Authorization", "secret")
	if want := "GET example.test /a%2Fb?q=1 [] 0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	chunked := io.MultiReader(strings.NewReader(strings.Repeat("x", 1<<20)))
	_, got = fetch(t, client, "POST", "http://API.wild.test:8080/", chunked, "Expect", "100-continue")
	if want := "POST API.wild.test:8080 / [] 1048576"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	// One client, two hosts: each request must have been judged and dialled apart.
	if _, dials, refusals := w.seen(); !slices.Equal(dials, []string{"192.0.2.1:80", "192.0.2.2:8080"}) || refusals != nil {
		t.Errorf("dialled %q and refused %q", dials, refusals)
	}
}

func TestTLSGoesThroughATunnel(t *testing.T) {
	server := httptest.NewTLSServer(echo)
	defer server.Close()
	_, got := fetch(t, newWorld(t, server.Listener).client(server), "GET", "https://example.test/x", nil)
	if want := "GET example.test /x [] 0"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATunnelKeepsEarlyBytesAndHalfCloses(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	go func() {
		if conn, err := server.Accept(); err == nil {
			all, _ := io.ReadAll(conn)
			fmt.Fprintf(conn, "heard %s", all)
			conn.Close()
		}
	}()
	conn := newWorld(t, server).raw(t, "CONNECT example.test:22 HTTP/1.1\r\n\r\nearly")
	closeWrite(conn)
	if got, _ := io.ReadAll(conn); !strings.HasSuffix(string(got), "\r\n\r\nheard early") {
		t.Errorf("got %q", got)
	}
}

func TestAnUnlistedHostIsRefusedBeforeAnyLookup(t *testing.T) {
	w, client := plainWorld(t)
	status, body := fetch(t, client, "POST", "http://other.test/", strings.NewReader("data"))
	if status != http.StatusForbidden || !strings.Contains(body, "allow_hosts") {
		t.Errorf("got %d %q", status, body)
	}
	for _, request := range []string{
		"CONNECT other.test:443 HTTP/1.1\r\nHost: example.test\r\n\r\n",
		"GET http://example.test@other.test/ HTTP/1.1\r\n\r\n",
	} {
		if got, _ := io.ReadAll(w.raw(t, request)); !strings.HasPrefix(string(got), "HTTP/1.1 403 ") {
			t.Errorf("%q got %q", request, got)
		}
	}
	lookups, dials, refusals := w.seen()
	if lookups != nil || dials != nil || refusals[1] != "connect other.test:443 (allow_hosts: not listed)" {
		t.Errorf("looked up %q, dialled %q, refused %q", lookups, dials, refusals)
	}
}

func TestAListedNameMayNotLeadToALinkLocalAddress(t *testing.T) {
	w, client := plainWorld(t)
	for _, name := range []string{"v4", "v6", "mapped", "second", "private"} {
		status, body := fetch(t, client, "GET", "http://"+name+".wild.test/", nil)
		if status != http.StatusForbidden || !strings.Contains(body, "link-local") {
			t.Errorf("%s: got %d %q", name, status, body)
		}
	}
	if _, dials, _ := w.seen(); dials != nil {
		t.Errorf("dialled %q", dials)
	}
}

func TestADeadAddressDoesNotHoldUpTheNext(t *testing.T) {
	_, client := plainWorld(t)
	if status, body := fetch(t, client, "GET", "http://slow.wild.test/", nil); status != http.StatusOK {
		t.Errorf("got %d %q", status, body)
	}
}

func TestOtherFailuresAreNotRefusals(t *testing.T) {
	w, _ := plainWorld(t)
	for request, want := range map[string]string{
		"GET http://gone.wild.test/ HTTP/1.1\r\n\r\n":                               "502",
		"GET /relative HTTP/1.1\r\nHost: example.test\r\n\r\n":                      "400",
		"GET ftp://example.test/ HTTP/1.1\r\n\r\n":                                  "400",
		"CONNECT example.test:99999 HTTP/1.1\r\n\r\n":                               "400",
		"GET http://example.test/ HTTP/1.1\r\nA: b\rHost: other.test\r\n\r\n":       "400",
		"GET http://example.test/ HTTP/1.1\r\nA: " + strings.Repeat("x", 2*maxHead): "400",
	} {
		if got, _ := io.ReadAll(w.raw(t, request)); !strings.HasPrefix(string(got), "HTTP/1.1 "+want) {
			t.Errorf("%.60q got %q, want %s", request, got, want)
		}
	}
	if _, _, refusals := w.seen(); refusals != nil {
		t.Errorf("refused %q", refusals)
	}
}

func TestHostsAllows(t *testing.T) {
	hosts := Hosts{"GitHub.com", "*.example.com", "192.0.2.1", "2001:db8::1", "k.test"}
	for host, want := range map[string]bool{
		"github.com": true, "GITHUB.COM.": true, "a.example.com": true, "a.b.example.com": true,
		"192.0.2.1": true, "::ffff:192.0.2.1": true, "2001:DB8:0::1": true,
		"localhost": true, "127.0.0.1": true, "::1": true,

		"": false, "api.github.com": false, "example.com": false, "badexample.com": false, ".example.com": false,
		"*.example.com": false, "github.com.other.test": false, "other.test\x00.example.com": false,
		"other.test/.example.com": false, "192.0.2.2": false, "0.0.0.0": false, "\u212a.test": false,
		"::2%.example.com": false, "localhost.other.test": false,
	} {
		if got := hosts.Allows(host); got != want {
			t.Errorf("Allows(%q) = %v", host, got)
		}
	}
}

// FuzzRequest holds the parser to net/http's: a server must see the host that was judged.
func FuzzRequest(f *testing.F) {
	f.Add("GET http://example.test/a?b HTTP/1.1\r\nHost: other.test\r\nUpgrade: websocket\r\n\r\n")
	f.Add("POST http://u:p@[::1]:81 HTTP/1.0\nhost : x\n continued\n\n")
	f.Add("CONNECT example.test:443 HTTP/1.1\r\n\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		req, err := readRequest(bufio.NewReader(strings.NewReader(text)))
		if err != nil || req.tunnel() || !(Hosts{"example.test"}).Allows(req.host) {
			return
		}
		seen, err := http.ReadRequest(bufio.NewReader(strings.NewReader(req.forwarded())))
		if err == nil && seen.Host != req.url.Host {
			t.Errorf("judged %q, but the server sees %q", req.url.Host, seen.Host)
		}
	})
}
