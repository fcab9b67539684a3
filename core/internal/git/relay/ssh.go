package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	account "os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/audit"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/proxy"
	"github.com/paddock-mcp/paddock/core/internal/git/push"
	"github.com/paddock-mcp/paddock/core/internal/git/wire"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// sshFailed is ssh's own exit status, as against the remote program's.
const sshFailed = 255

// sshOptions make ssh ask nothing, trust no new host, and give the host nothing but git's traffic.
var sshOptions = []string{
	"-T", "-oBatchMode=yes", "-oStrictHostKeyChecking=yes", "-oUpdateHostKeys=no", "-oControlMaster=no", "-oAddKeysToAgent=no",
	"-oForwardAgent=no", "-oForwardX11=no", "-oClearAllForwardings=yes", "-oPermitLocalCommand=no", "-oSendEnv=GIT_PROTOCOL",
}

// uses names what each service is for, in the log.
var uses = map[string]string{
	wire.UploadPack: "fetch", wire.ReceivePack: "push", wire.LFSTransfer: "lfs", wire.LFSAuthenticate: "lfs",
}

// remoteCommand checks every part of a request, and gives the line that the host is to run.
func remoteCommand(s wire.SSH) (string, error) {
	matches := func(pattern, text string) bool { return regexp.MustCompile(`^(` + pattern + `)$`).MatchString(text) }
	isLFS := uses[s.Service] == "lfs"
	switch {
	case uses[s.Service] == "", isLFS && !matches(`upload|download`, s.Operation):
		return "", fmt.Errorf("ssh serves only git's fetch and push in the fence, and not %.80q", s.Service)
	case !matches(`(\w[\w.+@-]*@)?[\w:][\w.:-]*`, s.Host), !matches(`\d{0,5}`, s.Port):
		return "", fmt.Errorf("%.80q is no host", s.Host+" "+s.Port)
	case !matches(`[^-\pC\\][^\pC\\]*`, s.Path): // fish reads a backslash in quotes
		return "", fmt.Errorf("%.80q is no repository's path", s.Path)
	case !matches(`|version=\d`, s.Protocol):
		return "", fmt.Errorf("%.80q is no version of git's protocol", s.Protocol)
	case isLFS && matches(`[\w./~+@-]+`, s.Path): // as Git LFS itself sends it
		return s.Service + " " + s.Path + " " + s.Operation, nil
	}
	line := s.Service + " '" + strings.NewReplacer(`'`, `'\''`, `!`, `'\!'`).Replace(s.Path) + "'"
	if isLFS {
		line += " " + s.Operation
	}
	return line, nil
}

// ssh prepares the user's ssh for a request that passes every rule, and logs that.
func (r *relay) ssh(ctx context.Context, u *user, s wire.SSH) (*exec.Cmd, error) {
	line, err := remoteCommand(s)
	if err != nil {
		return nil, err
	}
	if !u.has("core.sshcommand", s.Command) {
		s.Command = cmp.Or(u.get("core.sshcommand"), "ssh")
	}
	if err := r.checkSSHHost(ctx, u, s); err != nil {
		return nil, err
	}
	if err := r.log(uses[s.Service], sshAddress(s), audit.OK); err != nil {
		return nil, err
	}
	cmd := sshCommand(ctx, u, s, sshOptions, line)
	cmd.Env = append(cmd.Env, "GIT_PROTOCOL="+s.Protocol)
	return cmd, nil
}

// sshCommand runs core.sshCommand as git does.
func sshCommand(ctx context.Context, u *user, s wire.SSH, options []string, line ...string) *exec.Cmd {
	if s.Port != "" {
		options = append(slices.Clip(options), "-p", s.Port)
	}
	return u.command(ctx, "/bin/sh", slices.Concat([]string{"-c", s.Command + ` "$@"`, "ssh"}, options, []string{s.Host}, line)...)
}

func sshAddress(s wire.SSH) string {
	if s.Port != "" {
		return s.Host + ":" + s.Port + ":" + s.Path
	}
	return s.Host + ":" + s.Path
}

// checkSSHHost applies the network settings, to the name as it is given or to what it stands for.
func (r *relay) checkSSHHost(ctx context.Context, u *user, s wire.SSH) error {
	at := strings.LastIndexByte(s.Host, '@')
	given := s.Host[at+1:]
	if !r.plan.Network {
		return r.denied(fence.Denial{Op: "connect", Target: given, Rule: policy.Rule{Key: fence.RuleNetwork, Entry: "false"}})
	}
	// Asking ssh takes time, and is seldom needed.
	alias := sync.OnceValues(func() (string, string) {
		login, host := resolveAlias(ctx, u, s)
		return login, cmp.Or(host, given)
	})
	if hosts := proxy.Hosts(r.plan.AllowHosts); r.plan.Proxied() && !hosts.Allows(given) {
		if _, host := alias(); !hosts.Allows(host) {
			return r.denied(fence.Denial{Op: "connect", Target: host, Rule: policy.Rule{Key: fence.RuleAllowHosts, Entry: fence.NotListed}})
		}
	}
	refusal := r.checkOwnRepository(s)
	if refusal == nil || isAnotherUser(s.Host[:max(at, 0)]) {
		return nil
	}
	if login, host := alias(); isAnotherUser(login) || !isThisMachine(host) {
		return nil
	}
	return refusal
}

func isAnotherUser(login string) bool {
	self, err := account.Current()
	return err == nil && login != "" && login != self.Username
}

// resolveAlias gives the user and the host that the user's ssh config makes of a name. Both are
// empty if core.sshCommand is not ssh itself, since a wrapper might connect when asked.
func resolveAlias(ctx context.Context, u *user, s wire.SSH) (login, host string) {
	if program, _, _ := strings.Cut(s.Command, " "); !slices.Contains([]string{"ssh", "/usr/bin/ssh", "/usr/local/bin/ssh", "/opt/homebrew/bin/ssh"}, program) {
		return "", ""
	}
	settings, _ := sshCommand(ctx, u, s, []string{"-G"}).Output() // the real attempt reports a failure
	for line := range strings.Lines(string(settings)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), " "); key {
		case "user":
			login = value
		case "hostname":
			host = value
		}
	}
	return login, host
}

// isThisMachine needs no look-up, as ssh takes only the names that the user has used before.
func isThisMachine(host string) bool {
	name, _ := os.Hostname()
	first := func(name string) string { return strings.ToLower(strings.Split(name, ".")[0]) }
	address, err := netip.ParseAddr(host)
	if err != nil {
		return first(host) == "localhost" || first(host) == first(name)
	}
	own, _ := net.InterfaceAddrs()
	return address.IsLoopback() || address.IsUnspecified() || slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(address.AsSlice())
	})
}

// checkOwnRepository keeps ssh to the user's own account from being a way out of the fence:
// it would read a denied repository, or run the hooks of one that a command has made.
func (r *relay) checkOwnRepository(s wire.SSH) error {
	path := strings.TrimPrefix(s.Path, "/~")
	if !filepath.IsAbs(path) || path != s.Path {
		return errors.New("a repository in the user's own home is reached by its path, and not over ssh")
	}
	for _, dir := range []string{path, path + ".git"} { // git tries both
		if r.paths.Check(policy.Read, policy.Real(dir)) != nil || !r.paths.OutOfReach(dir+"/config") {
			return errors.New("a repository in the fence's own folders is reached by its path, and not over ssh")
		}
	}
	return nil
}

// serveSSH joins a stand-in's streams to the remote program's.
func (r *relay) serveSSH(ctx context.Context, u *user, s wire.SSH, stdin, stdout, stderr *os.File) (reply wire.Reply, err error) {
	if s.Service == wire.LFSAuthenticate {
		return reply, errors.New("its answer is a credential; run Git LFS as `git lfs`")
	}
	cmd, err := r.ssh(ctx, u, s)
	if err != nil {
		return reply, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	if s.Service == wire.ReceivePack {
		err = r.runPush(ctx, cmd, sshAddress(s), stdin, stdout)
	} else {
		err = cmd.Run()
	}
	if reply.Status, err = exitStatus(err); reply.Status == sshFailed {
		r.note("ssh did not get in to %s. It asks nothing, so for an unknown host or a locked key the user must first "+
			"connect, or run ssh-add, in their own terminal", s.Host)
	}
	return reply, err
}

// runPush runs ssh, and passes on to it only a push that may go ahead.
func (r *relay) runPush(ctx context.Context, cmd *exec.Cmd, remote string, from io.Reader, answer io.Writer) error {
	cmd.Stdin = nil
	host, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	malformed := make(chan error, 1)
	go func() {
		defer host.Close()
		head, err := push.ReadHead(from)
		if err != nil {
			malformed <- err
			return
		}
		if reason := r.judgePush(ctx, remote, head.Updates); reason != "" {
			// Git sends its pack before it reads the answer, and then hangs up.
			go io.WriteString(answer, head.Rejection(reason)) //nolint:errcheck // git reports a missing answer
			_, _ = io.Copy(io.Discard, from)
			head.Raw = []byte(push.Flush)
		}
		if _, err := host.Write(head.Raw); err == nil {
			_, _ = io.Copy(host, from) // ssh reports what went wrong
		}
	}()
	err = cmd.Wait()
	select {
	case cause := <-malformed:
		if !errors.Is(cause, io.EOF) {
			return cause
		}
	default:
	}
	return err
}
