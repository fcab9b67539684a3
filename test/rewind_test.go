package test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestManyStepsAreTakenBackAtOnce(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("p/a", "0\n")
	m.Put("p/kept", "kept\n")
	s, root := m.Start(), m.Path("p")
	before := imageOf(t, root)
	first := undoIDOf(s.Run("echo 1 >> a; mkdir lib", rig.Args{"cwd": root, "why": "to begin the refactor"}))
	moved := undoIDOf(s.Call("move_path", rig.Args{"from": "p/a", "to": "p/lib/b"}))
	other := undoIDOf(s.Call("write_file", rig.Args{"path": "elsewhere", "content": "another chat's"}))
	s.Call("edit_file", rig.Args{"path": "p/lib/b", "old_string": "1", "new_string": "2"}).OK()
	s.Run("mv lib src; rm kept", rig.Args{"cwd": root}).Exits(0)
	after := imageOf(t, root)

	s.Call("history", rig.Args{"path": "p", "since": "1h"}).Has(first, "why: to begin the refactor").Lacks(other, "undone")
	s.Call("history", rig.Args{"since": "2999-01-01"}).Has("no changes")
	s.Call("history", rig.Args{"since": "lately"}).Fails("invalid_argument").Has("today")
	s.Call("history", rig.Args{"and_later": true}).Fails("invalid_argument")
	s.Call("history", rig.Args{"id": first, "and_later": true, "path": "p"}).Has("the 4 after it", "0\n+2", "\n-kept\n").Lacks("\n+1\n", "elsewhere")
	s.Call("undo", rig.Args{"id": first}).Fails("conflict").Has(moved, "and_later")

	exit := m.CLI("undo", first, "--and-later", "--path", root)
	if exit.Status != 0 {
		t.Fatalf("%+v", exit)
	}
	before.mustBeAt(t, root, "after the rewind")
	m.Holds("elsewhere", "another chat's")
	rewind := undoIDPattern.FindStringSubmatch(exit.Stdout)[1]
	s.Call("history", rig.Args{"id": first}).Has("(undone by " + rewind + ")")
	s.Call("history", rig.Args{"id": other}).Lacks("undone")
	s.Call("undo", rig.Args{"id": rewind}).OK()
	after.mustBeAt(t, root, "after undoing the rewind")
}

func TestARewindStopsAtTheUsersOwnEdit(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Put("p/a", "0\n")
	s, inP := m.Start(), rig.Args{"cwd": "~/p"}
	first := undoIDOf(s.Run("echo 1 >> a", inP))
	m.Sh("echo mine >> p/a")
	second := undoIDOf(s.Run("echo 2 >> a; touch b", inP))
	s.Call("undo", rig.Args{"id": first, "and_later": true}).Fails("conflict").Has("p/a was changed by someone else before change " + second)
	m.Holds("p/b", "")
	s.Call("undo", rig.Args{"id": first, "and_later": true, "paths": []string{"p/b"}}).OK()
	m.Lacks("p/b")
	m.Holds("p/a", "0\n1\nmine\n2\n")
}

func TestRepliesSayThatPackagesDoNotComeBack(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "git")
	const packages = ".venv/lib/python3.12/site-packages"
	m := rig.New(t)
	m.Sh("git init -q p")
	for _, name := range []string{".venv/pyvenv.cfg", packages + "/six.py", "node_modules/left-pad/index.js"} {
		m.Put("p/"+name, "x")
	}
	s := m.Start()
	id := undoIDOf(s.Run("git clean -qfdx", rig.Args{"cwd": "~/p"}).Exits(0).Has(packages, "node_modules", "install the packages again"))
	s.Call("write_file", rig.Args{"path": "p/later", "content": "x"}).OK()
	s.Call("undo", rig.Args{"id": id, "and_later": true}).OK().Has(packages, "node_modules", "install the packages again")
	m.Holds("p/.venv/pyvenv.cfg", "x")
}

// Two servers take turns in a repository, beside a user who edits a file of their own.
func TestUndoAndRewindGiveTheTreeBackAndTouchNothingElse(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "git")
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := rig.New(t)
			for _, name := range []string{"a/a", "a/b", "b/c/d", "c"} {
				m.Put("p/"+name, "text of "+name+"\n")
			}
			m.Put("p/mine", "")
			m.Sh(`cd p && ln a/a b/a && git init -q && echo mine > .gitignore && git add . && git commit -qm one &&
				printf text | dd of=d bs=1 seek=1500000 2>/dev/null`)
			servers, random, root := []*rig.Server{m.Start(), m.Start()}, rand.New(rand.NewPCG(seed, 17)), m.Path("p")
			server := func() *rig.Server { return servers[random.IntN(len(servers))] }
			// Git's new objects stay, and its index counts by what is staged.
			image := func() treeImage {
				image := imageOf(t, root)
				maps.DeleteFunc(image, func(name, _ string) bool { return name == "/mine" || strings.HasPrefix(name, "/.git/objects/") })
				image["/.git/index"] = m.Sh("cd p && git ls-files --stage && git fsck --no-dangling --no-progress")
				return image
			}
			var ids []string
			var images []treeImage // before each change
			mine, now := "", image()
			for step := range 30 {
				var reply rig.Reply
				want, back := now, random.IntN(max(len(ids), 1))
				switch n := random.IntN(10); {
				case n == 0:
					mine += fmt.Sprintln("step", step)
					m.Put("p/mine", mine)
					continue
				case n == 1 && len(ids) > 0:
					reply, want = server().Call("undo", rig.Args{"id": ids[len(ids)-1]}), images[len(ids)-1]
				case n <= 3 && len(ids) > 0:
					reply, want = server().Call("undo", rig.Args{"id": ids[back], "and_later": true}), images[back]
				case n <= 5:
					commands := []string{"git add -A && git commit -qm more", "git checkout -qf HEAD", "git stash -qu", "git checkout -qb b" + fmt.Sprint(step)}
					reply, want = server().Run(commands[random.IntN(len(commands))], rig.Args{"cwd": root}), nil
				default:
					reply, want = randomCall(server(), random), nil
				}
				t.Log(reply.Lacks("not saved").Text)
				if id := undoIDPattern.FindStringSubmatch(reply.Text); id != nil {
					ids, images = append(ids, id[1]), append(images, now)
				} else if want == nil {
					want = now
				}
				if now = image(); want != nil {
					want.mustBe(t, now, fmt.Sprint("after step ", step))
				}
				m.Holds("p/mine", mine)
			}
			if !slices.ContainsFunc(images, func(i treeImage) bool { return !maps.Equal(i, images[0]) }) {
				t.Fatal("no call changed anything")
			}
		})
	}
}
