package scope

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/git/wire"
	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
	"github.com/paddock-mcp/paddock/core/internal/job"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/settings/login"
)

// gitStage is the folder for [policy.Inputs].GitStage.
func (m machine) gitStage() string {
	temp := cmp.Or(append(slices.Clip(m.temp), m.server.Absolute("TMPDIR"), "/tmp")...)
	return filepath.Join(policy.Real(temp), "paddock-git-"+strconv.Itoa(os.Getuid()))
}

// addGit leads a new scope's commands to git's stand-ins, and describes their relay. execPath is
// the folder of git's own programs. If the stand-ins cannot be set up, git goes without.
func (s *Scope) addGit(execPath string) {
	if template := s.expand(s.GitSetting("init.templatedir")); filepath.IsAbs(template) {
		s.gitTemplate = template
	}
	var standIns []string
	var env login.Env
	if s.Config.Git.Credentials {
		standIns = []string{"git-remote-http", "git-remote-https", wire.SSHStandIn, wire.SignStandIn}
		if slices.ContainsFunc(filepath.SplitList(s.env.Get("PATH")), func(dir string) bool { return exists(filepath.Join(dir, "git-lfs")) }) {
			standIns = append(standIns, "git-lfs")
		}
	}
	if !platform.Current().Fence.VetsGit {
		standIns = append(standIns, "git")
	}
	if execPath == "" || len(standIns) == 0 {
		return
	}
	dir, err := s.linkStandIns(execPath, standIns)
	if err != nil {
		return
	}
	if s.Config.Git.Credentials {
		env = s.credentialVariables(dir)
	}
	if slices.Contains(standIns, "git") {
		env = env.With("PATH="+dir+":"+s.env.Get("PATH"), wire.StageVariable+"="+s.gitStage())
	}
	s.env = s.env.With(env.With("GIT_EXEC_PATH=" + dir)...)
	s.Git = s.relay()
}

// credentialVariables lead git to the stand-ins for ssh and, if the user signs, for that.
func (s *Scope) credentialVariables(dir string) login.Env {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	env := login.Env{"GIT_SSH_COMMAND=" + quote(filepath.Join(dir, wire.SSHStandIn)), "GIT_SSH_VARIANT=ssh"}
	if slices.ContainsFunc(gitconfig.Load(s.gitFiles(), s.Config.Home, true, s.readSmall), func(setting gitconfig.Setting) bool {
		return setting.Key == "user.signingkey" || strings.HasSuffix(setting.Key, ".gpgsign") || strings.HasPrefix(setting.Key, "gpg.")
	}) {
		settings := s.env.Get("GIT_CONFIG_PARAMETERS")
		for _, key := range []string{"gpg.program", "gpg.ssh.program", "gpg.x509.program"} {
			settings += " " + quote(key+"="+filepath.Join(dir, wire.SignStandIn))
		}
		env = env.With("GIT_CONFIG_PARAMETERS=" + strings.TrimSpace(settings))
	}
	return env
}

// Git's folder has over a hundred names for a few large programs, which git itself hardly uses. They
// lead to one small script, or a backup that follows links would find half a gigabyte.
const (
	forwarder     = "paddock-forward"
	largestLinked = 256 << 10
)

// linkStandIns makes a twin of git's folder of programs, in which the stand-ins take the place of
// some. Fenced processes can read it, and only they use it.
func (s *Scope) linkStandIns(execPath string, standIns []string) (string, error) {
	programs, err := os.ReadDir(execPath)
	if err != nil {
		return "", err
	}
	targets := map[string]string{wire.RealFolder: execPath}
	for _, program := range programs {
		name := program.Name()
		targets[name] = filepath.Join(execPath, name)
		if info, err := os.Stat(targets[name]); err == nil && name != "git" && info.Size() > largestLinked {
			targets[name] = forwarder
		}
	}
	for _, name := range standIns {
		targets[name] = s.Launcher
	}
	parent := filepath.Join(s.stateDir, copiesFolder)
	dir := filepath.Join(parent, "git-core-"+digest(fmt.Sprint(targets)))
	if err := os.MkdirAll(parent, 0o700); err != nil || exists(dir) {
		return dir, err
	}
	draft, err := os.MkdirTemp(parent, "draft")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	err = os.WriteFile(filepath.Join(draft, forwarder), []byte("#!/bin/sh\nexec \"${0%/*}/"+wire.RealFolder+"/${0##*/}\" \"$@\"\n"), 0o700)
	for name, target := range targets {
		err = errors.Join(err, os.Symlink(target, filepath.Join(draft, name)))
	}
	if err == nil && os.Rename(draft, dir) != nil && !exists(dir) { // another server may have been quicker
		err = fs.ErrNotExist
	}
	return dir, err
}

func (s *Scope) relay() *job.Git {
	git := &job.Git{
		Program: filepath.Join(s.binDir, "paddock"), Env: s.relayEnv(), SocketRoot: s.socketRoot, Credentials: s.Config.Git.Credentials,
		StateDir: s.Config.StateDir, LogMaxMB: s.Config.Audit.MaxMB, LogKeep: s.Config.Audit.Keep,
	}
	if s.Config.PromptsOnDesktop() {
		git.PromptFor = s.Config.WaitMax()
		git.Dialogs, _ = s.FindProgram(platform.Current().Dialogs) // without it there is no prompt
	}
	return git
}

// relayEnv is the server's own environment, with no program in it that a command could replace. A
// desktop app passes on little, so a few values that steer nothing come from the login shell:
// the folders of PATH that are out of reach, the agent's socket, and the tokens that helpers read.
func (s *Scope) relayEnv() login.Env {
	env := s.server.Filter(func(name string) bool { return !strings.HasPrefix(name, "GIT_") || name == "GIT_CONFIG_GLOBAL" })
	env = env.With(s.LoginSecrets.Filter(func(name string) bool { return strings.HasSuffix(name, "_TOKEN") })...)
	path := slices.Concat(filepath.SplitList(s.server.Get("PATH")), homebrewFolders(), platform.Current().SystemPath, filepath.SplitList(s.unhidden.Get("PATH")))
	path = slices.DeleteFunc(path, func(dir string) bool { return !filepath.IsAbs(dir) || !s.Commands.OutOfReach(dir+"/any") })
	env = env.With("PATH=" + strings.Join(path, ":"))

	agents := []string{s.unhidden.Absolute("SSH_AUTH_SOCK"), s.server.Absolute("SSH_AUTH_SOCK")}
	for _, pattern := range platform.Current().Agents {
		found, _ := filepath.Glob(strings.ReplaceAll(pattern, "UID", strconv.Itoa(os.Getuid()))) // the patterns are valid
		agents = append(agents, found...)
	}
	if i := slices.IndexFunc(agents, exists); i >= 0 {
		env = env.With("SSH_AUTH_SOCK=" + agents[i])
	}
	return env
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
