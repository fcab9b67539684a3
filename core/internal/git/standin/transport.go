package standin

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/git/wire"
)

// webVariable holds the URL of the HTTP relay that a stand-in has opened for its children.
const webVariable = "PADDOCK_GIT_WEB"

// ssh takes OpenSSH's arguments as git and Git LFS give them: options, a host, and a command.
func ssh(args []string) (int, error) {
	places := operands(args, "-o -p")
	if len(places) < 2 {
		return 0, errors.New("this ssh serves only git")
	}
	s := wire.SSH{Host: args[places[0]], Command: query("config", "core.sshCommand"), Protocol: os.Getenv("GIT_PROTOCOL")}
	if i := slices.Index(args[:places[0]], "-p"); i >= 0 {
		s.Port = args[i+1]
	}
	s.Service, s.Path, _ = strings.Cut(strings.Join(args[places[1]:], " "), " ")
	if last := strings.LastIndexByte(s.Path, ' '); last >= 0 && strings.HasPrefix(s.Service, "git-lfs-") {
		s.Path, s.Operation = s.Path[:last], s.Path[last+1:]
	}
	if len(s.Path) > 1 && s.Path[0] == '\'' && strings.HasSuffix(s.Path, "'") {
		s.Path = strings.NewReplacer(`'\''`, "'", `'\!'`, "!").Replace(s.Path[1 : len(s.Path)-1])
	}

	if web := os.Getenv(webVariable); s.Service == wire.LFSAuthenticate && web != "" {
		remote, _ := json.Marshal(s) // it holds only strings
		_, err := fmt.Printf(`{"href": %q}`, web+"/ssh/"+base64.RawURLEncoding.EncodeToString(remote))
		return 0, err
	}
	conn, err := wire.Send(wire.Request{SSH: &s}, os.Stdin, os.Stdout, os.Stderr)
	if err != nil {
		return 0, err
	}
	remote := s.Host + ":" + s.Path
	if s.Port != "" {
		remote = "ssh://" + s.Host + ":" + s.Port + "/" + strings.TrimPrefix(s.Path, "/")
	}
	reply, err := answer(conn, remote)
	return reply.Status, err
}

// answer proves each push that the relay asks about, and returns its last reply.
func answer(conn *wire.Conn, remote string) (wire.Reply, error) {
	for {
		reply, err := conn.Next()
		if err != nil || len(reply.Pushing) == 0 {
			return reply, err
		}
		if err := conn.Encode(prove(remote, reply.Pushing)); err != nil {
			return reply, err
		}
	}
}

// openWeb starts an HTTP relay for the programs that are started from now on, and gives its URL.
func openWeb(remote string) (string, error) {
	conn, err := wire.Send(wire.Request{Web: true})
	if err != nil {
		return "", err
	}
	reply, err := conn.Next()
	if err != nil {
		return "", err
	}
	go answer(conn, remote) //nolint:errcheck // git reports a relay that has gone
	configure("http." + reply.Web.URL + ".extraheader=" + wire.TokenHeader + ": " + reply.Web.Token)
	setenv(webVariable, reply.Web.URL)
	for _, name := range []string{"no_proxy", "NO_PROXY"} {
		setenv(name, strings.TrimPrefix(os.Getenv(name)+",127.0.0.1", ","))
	}
	return reply.Web.URL, nil
}

// relayed runs a program whose addresses lead to a relay, and shows the true ones in its messages.
func relayed(web, name string, args []string) (int, error) {
	cmd := command(name, args...)
	cmd.Stderr = rewriter{os.Stderr, strings.NewReplacer(web+"/https/", "https://", web+"/http/", "http://")}
	return run(cmd)
}

// remoteHTTP runs git's own helper, whose arguments are a remote and its address.
func remoteHTTP(name string, args []string) (int, error) {
	if len(args) != 2 || os.Getenv(webVariable) != "" && strings.HasPrefix(args[1], os.Getenv(webVariable)+"/") {
		return become(name, args)
	}
	scheme, rest, _ := strings.Cut(args[1], "://")
	web, err := openWeb(args[1])
	if err != nil { // a public repository needs no relay
		fmt.Fprintln(os.Stderr, "paddock: trying with no credentials:", err)
		return become(name, args)
	}
	return relayed(web, name, []string{args[0], web + "/" + scheme + "/" + rest})
}

// lfs runs Git LFS, which makes its own requests.
func lfs(args []string) (int, error) {
	const connecting = "clone fetch filter-process lock locks migrate pre-push prune pull push smudge unlock"
	if len(args) == 0 || !slices.Contains(strings.Fields(connecting), args[0]) {
		return become("git-lfs", args)
	}
	verifiesLocks := strings.Contains(query("config", "--type=bool", "--get-regexp", `^lfs\..*locksverify$`), " true")
	web, err := openWeb("")
	if err != nil {
		return become("git-lfs", args)
	}
	// With no word on locks, it would store one for the relay's address.
	configure("url."+web+"/https/.insteadof=https://", "url."+web+"/http/.insteadof=http://", fmt.Sprint("lfs.", web, ".locksverify=", verifiesLocks))
	return relayed(web, "git-lfs", args)
}
