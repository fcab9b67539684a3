package test

import (
	"net"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestTheFenceLeavesNoFilesInAProject(t *testing.T) {
	m := rig.New(t)
	m.Sh("git init -q app; cd app; echo a > a; git add a; git commit -qm first")
	clean := func(when string) {
		t.Helper()
		if status := m.Sh("git -C app status --porcelain --ignored"); strings.TrimSpace(status) != "" {
			t.Errorf("%s, git status shows:\n%s", when, status)
		}
	}
	s := m.Start()
	s.Run(`cd app; test -z "$(git status --porcelain --ignored)"`).Exits(0)
	clean("after a command")
	s.Begin("run", rig.Args{"command": "touch ~/up; sleep 120", "cwd": "~/app"})
	rig.Eventually(t, "the command starts", func() bool { return m.Exists("up") })
	clean("during a command")
	s.Kill()
	clean("after the server is killed")
}

func TestGitWorksFromInitToPushButGetsNoHooks(t *testing.T) {
	m := rig.New(t)
	s := m.Start()
	s.Run(`set -e; git init -q --bare hub; git init -q app; cd app; echo a > a; git add a; git commit -qm first
		git remote add origin ~/hub; git push -qu origin HEAD; git clone -q ~/hub ~/copy`).Exits(0).Lacks("blocked")
	m.Holds("copy/a", "a\n")
	s.Run("git -C app rev-parse --abbrev-ref @{upstream}").Exits(0).Has("origin/")
	s.Run("echo true > app/.git/hooks/pre-commit").Exits(1).Has("blocked write", "protected_writes")
	s.Run("git -C app config core.hooksPath x").Has("core.hookspath", "protected_writes")
	m.Lacks("app/.git/hooks/pre-commit")
}

func TestPackagesMayShipEditorFilesButACheckoutMayNot(t *testing.T) {
	m := rig.New(t)
	m.Put("pack/node_modules/p/.idea/a.xml", "x")
	m.Put("pack/go/pkg/mod/m@v1/.gitmodules", "x")
	m.Sh(`tar cf pack.tar -C pack node_modules go; mkdir -p go/pkg/mod; git init -q app; cd app; git commit -qm first --allow-empty
		git checkout -qb topic; mkdir .vscode; echo x > .vscode/tasks.json; git add .; git commit -qm second; git checkout -q -`)
	s := m.Start()
	s.Run("tar xf pack.tar", rig.Args{"will_change": []string{"go"}}).Exits(0)
	m.Holds("node_modules/p/.idea/a.xml", "x")
	m.Holds("go/pkg/mod/m@v1/.gitmodules", "x")
	app := rig.Args{"cwd": "~/app"}
	s.Run("git checkout topic", app).Has(".vscode", "protected_writes", "request_access")
	m.Lacks("app/.vscode")
}

func TestHeredocsAndTempFoldersWorkInAFreshHome(t *testing.T) {
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			m := rig.New(t)
			m.Configure("[commands]\nshell = \"" + rig.NeedProgram(t, shell) + "\"\n")
			m.Start().Run("d=$(mktemp -d) && cat > $d/f <<END && tr a-z A-Z < $d/f && rm -r $d\nhello\nEND").Exits(0).Has("HELLO")
		})
	}
}

func TestASessionsServerIsReachedFromInsideAndOutside(t *testing.T) {
	rig.NeedProgram(t, "tmux")
	python := rig.NeedProgram(t, "python3")
	m := rig.New(t)
	m.Put("serve.py", `import socket
s = socket.create_server(("127.0.0.1", 0))
print("port", s.getsockname()[1], flush=True)
while True:
    with s.accept()[0] as c:
        c.sendall(b"served\n")
`)
	s := m.Start()
	port := s.Call("session_start", rig.Args{"name": "web", "command": python + " serve.py", "until": `port \d+\s`, "wait_s": 45}).OK().Find(`port (\d+)`)
	defer s.Call("session_stop", rig.Args{"name": "web"})
	s.Run("bash -c 'cat < /dev/tcp/127.0.0.1/" + port + "'").Exits(0).Has("served")
	conn, err := net.DialTimeout("tcp", "127.0.0.1:"+port, rig.Patience)
	rig.Must(t, err)
	conn.Close()
}

func TestCommandsAndFileToolsAgreeOnTheWritableFolders(t *testing.T) {
	m := rig.New(t)
	m.Put("a/keep", "")
	m.Put("b/keep", "")
	m.Configure("[fence]\nwritable = [\"~/a\"]\n")
	s := m.Start()
	s.Run("touch a/command").Exits(0)
	s.Call("write_file", rig.Args{"path": "~/a/tool", "content": "x"}).OK()
	s.Run("touch ~/b/command").Exits(1).Has("writable")
	s.Call("write_file", rig.Args{"path": "~/b/tool", "content": "x"}).Fails("refused").Has("writable")
	m.Lacks("b/command", "b/tool")
}
