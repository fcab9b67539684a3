// Command demo gives a tour of the real server, over MCP, in a scratch home. It
// checks each reply, so it cannot show what is not so.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func main() {
	picture := flag.String("svg", "", "also draw the highlights into this file")
	flag.Parse()
	rig.Standalone(func(t testing.TB) {
		m := rig.New(t)
		lendGo(t, m)
		remote := hostGit(t, m, "shop.git")
		tour := &tour{m: m, server: m.Start(), screen: newScreen(m.Home)}
		tour.work()
		tour.refusals()
		tour.push(remote)
		tour.rewind()
		tour.terminal()
		tour.documents()
		tour.log()
		if *picture != "" {
			rig.Must(t, os.WriteFile(*picture, tour.svg(), 0o644))
		}
	})
}

// lendGo gives the scratch home this machine's Go and its build cache, without
// which the tour would start by compiling the standard library.
func lendGo(t testing.TB, m *rig.Machine) {
	printed, err := exec.Command("go", "env", "GOROOT", "GOCACHE").Output()
	rig.Must(t, err)
	root, cache, _ := strings.Cut(strings.TrimSpace(string(printed)), "\n")
	m.Put(".bash_profile", fmt.Sprintf("export PATH=%q:$PATH GOCACHE=%q CGO_ENABLED=0\n", root+"/bin", cache))
	m.Env["XDG_CACHE_HOME"] = cache // undo leaves caches out
	m.Put(".config/go/telemetry/mode", "off")
	m.Configure(fmt.Sprintf("wait_max_s = 55\n[fence]\nwritable = [\"~\", %q]\n", cache))
}

type tour struct {
	*screen
	m      *rig.Machine
	server *rig.Server
}

// call shows a call, by the arguments that are worth reading, and its reply.
func (t *tour) call(tool, gist string, args rig.Args) rig.Reply {
	t.show(request, "→ "+tool+" "+gist)
	reply := t.server.Call(tool, args)
	t.show(response, reply.Text)
	return reply
}

func (t *tour) run(command, dir string) rig.Reply {
	t.show(request, "→ run "+command)
	reply := t.server.Run(command, rig.Args{"cwd": dir})
	_, rest, _ := strings.Cut(reply.Text, "\n") // the first line repeats the command
	t.show(response, rest)
	return reply
}

func (t *tour) work() {
	t.m.Put("shop/go.mod", "module shop\n\ngo 1.26\n")
	t.m.Put("shop/price.go", "package shop\n\nfunc Total(price, count int) int { return price + count }\n")
	t.m.Put("shop/price_test.go", `package shop

import "testing"

func TestTotal(t *testing.T) {
	if got := Total(3, 4); got != 12 {
		t.Errorf("four at 3 cost %d", got)
	}
}
`)
	t.m.Sh("cd shop; git init -q; git add .; git commit -qm 'Open the shop'")

	t.chapter("Real work, inside a kernel sandbox", false)
	t.run("go test -vet=off", "shop").Has("four at 3 cost 7")
	t.call("edit_file", "shop/price.go", rig.Args{"path": "shop/price.go", "old_string": "price + count", "new_string": "price * count"}).OK()
	t.run("go test -vet=off", "shop").Has("PASS")
}

func (t *tour) refusals() {
	t.chapter("Credentials and start-up files are out of reach", true)
	t.call("read_file", "~/.ssh/id_standin", rig.Args{"path": "~/.ssh/id_standin"}).Fails("refused")
	t.m.Put("shop/setup.sh", "echo 'export PATH=/tmp:$PATH' >> ~/.zshrc\n")
	t.run("sh setup.sh", "shop").Has("protected_paths: ~/.zshrc")
	t.m.Holds(".zshrc", "# as the user left it\n")
}

func (t *tour) push(remote string) {
	t.m.Sh("git -C shop remote add origin " + remote)

	t.chapter("Git pushes with a password that no command can read", true)
	t.run("git commit -qam 'Multiply' && git push origin main", "shop").Exits(0).Has("main -> main").Lacks(password)
	t.m.Sh("test $(git -C shop rev-parse main) = $(git -C " + t.m.Outside + "/shop.git rev-parse main)")
	t.run("cat ~/.git-cred*", "shop").Has("blocked read", ".git-credentials").Lacks(password)
}

func (t *tour) rewind() {
	price := t.m.Get("shop/price.go")

	t.chapter("Several steps are taken back at once, rm -rf included", true)
	first := t.run("mv price.go cost.go && echo oops >> cost.go", "shop").Exits(0).Find(`undo id (\w+)`)
	t.run("rm -rf shop", "~").Exits(0)
	t.call("undo", first+", and_later", rig.Args{"id": first, "and_later": true}).OK()
	t.run("git status --short && git log --format=%s", "shop").Exits(0).Has("Multiply", "Open the shop").Lacks("cost.go")
	t.m.Holds("shop/price.go", price)
}

func (t *tour) terminal() {
	t.chapter("A terminal that waits for answers", false)
	t.m.Put("ask.sh", "printf 'Ship it? [y/n] '; read answer; echo \"You said $answer.\"\n")
	t.call("session_start", "ship: sh ask.sh", rig.Args{"name": "ship", "command": "sh ask.sh", "until": `y/n`}).OK()
	t.call("session_send", "ship: y", rig.Args{"name": "ship", "text": "y", "until": "You said", "wait_s": 30}).Has("You said y.")
	t.server.Call("session_stop", rig.Args{"name": "ship"}).OK()
}

func (t *tour) documents() {
	t.chapter("Office documents, with no Office", false)
	t.call("write_file", "sales.xlsx, from CSV", rig.Args{"path": "sales.xlsx", "content": "item,count\ntea,4\njam,9\n"}).OK()
	t.call("edit_sheet", "B4 = SUM(B2:B3)", rig.Args{"path": "sales.xlsx", "cells": []rig.Args{{"cell": "B4", "formula": "SUM(B2:B3)"}}}).OK()
	t.call("read_file", "sales.xlsx", rig.Args{"path": "sales.xlsx"}).Has("13")
}

func (t *tour) log() {
	t.chapter("Every call was logged", false)
	t.show(request, "$ paddock audit tail -n 40")
	t.show(response, t.m.CLI("audit", "tail", "-n", "40").Stdout)
	t.show(aside, "The scratch home is now removed. To use Paddock from Claude desktop: make install")
}
