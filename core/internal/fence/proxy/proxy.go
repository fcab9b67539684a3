// Package proxy serves allow_hosts. A fence with that setting reaches only
// loopback, where this HTTP and CONNECT proxy passes on what is bound for a
// listed host.
//
// It runs inside paddock-fence, which starts for every command, so it does
// without net/http and the start-up work of its TLS stack. It reads a request's
// head, and from then on only copies bytes to the one host that it judged.
package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

const (
	headTimeout = 30 * time.Second
	dialTimeout = 30 * time.Second
	// headStart is how long one address of a host is tried before the next joins in.
	headStart = 250 * time.Millisecond
)

// A Proxy listens on loopback until its process ends.
type Proxy struct {
	hosts    Hosts
	denied   func(fence.Denial)
	network  network
	listener net.Listener
}

// network is the proxy's way out, which tests replace.
type network struct {
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

// Start serves hosts on a free loopback port, and reports each refusal to denied.
func Start(hosts Hosts, denied func(fence.Denial)) (*Proxy, error) {
	return start(hosts, denied, network{net.DefaultResolver.LookupNetIP, new(net.Dialer).DialContext})
}

func start(hosts Hosts, denied func(fence.Denial), out network) (*Proxy, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the proxy for allow_hosts: %w", err)
	}
	p := &Proxy{hosts: hosts, denied: denied, network: out, listener: listener}
	go p.accept()
	return p, nil
}

// Address is the proxy's host and port.
func (p *Proxy) Address() string { return p.listener.Addr().String() }

// Env gives the variables that send programs to the proxy. They replace any
// proxy settings of the user's, which the fence would not let through.
func (p *Proxy) Env() []string {
	url := "http://" + p.Address()
	const direct = "localhost,127.0.0.1,::1"
	return []string{
		"http_proxy=" + url, "https_proxy=" + url, "all_proxy=" + url, "no_proxy=" + direct,
		"HTTP_PROXY=" + url, "HTTPS_PROXY=" + url, "ALL_PROXY=" + url, "NO_PROXY=" + direct,
		"NODE_USE_ENV_PROXY=1", // Node's fetch ignores the others without it
	}
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors: some will come free
			time.Sleep(50 * time.Millisecond)
		default:
			go p.serve(client)
		}
	}
}

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	in := bufio.NewReader(client)
	_ = client.SetReadDeadline(time.Now().Add(headTimeout))
	req, err := readRequest(in)
	if err != nil {
		reject(client, "400 Bad Request", err.Error())
		return
	}
	_ = client.SetReadDeadline(time.Time{})

	server, err := p.connect(req.host, req.port)
	if refusal, ok := errors.AsType[refusal](err); ok {
		denial := fence.Denial{
			Op: "connect", Target: req.address(),
			Rule: policy.Rule{Key: fence.RuleAllowHosts, Entry: string(refusal)},
		}
		p.denied(denial)
		reject(client, "403 Forbidden by allow_hosts", "blocked "+denial.String())
		return
	} else if err != nil {
		reject(client, "502 Bad Gateway", err.Error())
		return
	}
	defer server.Close()
	relay(req, client, in, server)
}

// A refusal says why allow_hosts keeps a host out.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	notListed refusal = fence.NotListed
	linkLocal refusal = "a link-local address"
)

// connect judges host before any look-up, since a query alone carries data out.
// It then dials the very addresses that it checked.
func (p *Proxy) connect(host string, port uint16) (net.Conn, error) {
	if !p.hosts.Allows(host) {
		return nil, notListed
	}
	ctx, cancel := context.WithTimeout(context.Background(), dialTimeout)
	defer cancel()
	addrs, err := p.network.lookup(ctx, "ip", canonical(host))
	if err != nil {
		return nil, err
	}
	for _, addr := range addrs {
		if isLinkLocal(addr.Unmap()) {
			return nil, linkLocal
		}
	}
	return p.dialAny(ctx, addrs, port)
}

// isLinkLocal covers the addresses where clouds hand out credentials.
func isLinkLocal(addr netip.Addr) bool {
	return addr.IsLinkLocalUnicast() || addr.IsLinkLocalMulticast() ||
		netip.MustParsePrefix("fd00:ec2::/64").Contains(addr)
}

// dialAny returns the first address to answer, so that a dead IPv6 route costs
// a moment and not the whole time-out.
func (p *Proxy) dialAny(ctx context.Context, addrs []netip.Addr, port uint16) (net.Conn, error) {
	if len(addrs) == 0 {
		return nil, errors.New("the host has no address")
	}
	connected, failed := make(chan net.Conn), make(chan error, len(addrs))
	try := func(addr netip.Addr) {
		conn, err := p.network.dial(ctx, "tcp", netip.AddrPortFrom(addr.Unmap(), port).String())
		if err != nil {
			failed <- err
			return
		}
		select {
		case connected <- conn:
		case <-ctx.Done():
			conn.Close()
			failed <- ctx.Err()
		}
	}
	var errs []error
	for started := 0; len(errs) < len(addrs); {
		var next <-chan time.Time
		if started < len(addrs) {
			go try(addrs[started])
			started++
			next = time.After(headStart)
		}
		select {
		case conn := <-connected:
			return conn, nil
		case err := <-failed:
			errs = append(errs, err)
		case <-next:
		}
	}
	return nil, errs[0]
}

// relay joins client and server until the server has said everything.
func relay(req *request, client net.Conn, in io.Reader, server net.Conn) {
	out := bufio.NewReader(server)
	if req.tunnel() {
		_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	} else {
		_, _ = io.WriteString(server, req.forwarded())
	}
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		if _, err := io.Copy(server, in); err != nil {
			server.Close()
		}
		closeWrite(server)
	}()
	if !req.tunnel() {
		if err := copyResponseHeads(client, out); err != nil {
			reject(client, "502 Bad Gateway", err.Error())
			return
		}
	}
	if _, err := io.Copy(client, out); err == nil {
		closeWrite(client)
		<-sent
	}
}

func closeWrite(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
}

// reject answers in the proxy's own name. It then lets the client finish
// sending: to close on unread data would reset the connection, answer and all.
func reject(client net.Conn, status, reason string) {
	body := "paddock: " + reason + "\n"
	fmt.Fprintf(client, "HTTP/1.1 %s\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s",
		status, len(body), body)
	closeWrite(client)
	_ = client.SetReadDeadline(time.Now().Add(time.Second))
	_, _ = io.Copy(io.Discard, client)
}
