package test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

var gitSeeds = flag.Uint64("git-seeds", 2, "how many random sequences of git commands to undo")

// A gitProject is ~/w, which holds the work tree p and its bare remote, hub.
type gitProject struct {
	*rig.Machine
	t      *testing.T
	server *rig.Server
	args   rig.Args
}

// newGitProject has its commands recorded by a checkpoint, or else by the fence's own means.
func newGitProject(t *testing.T, checkpoint bool) *gitProject {
	rig.NeedProgram(t, "git")
	m, args := rig.New(t), rig.Args{"cwd": "~/w/p"}
	m.Sh(`git config --global protocol.file.allow always; mkdir w; cd w; git init -q --bare hub; git init -q p; cd p
		for n in 1 2; do echo $n > f; git add f; git commit -qm $n; done; git remote add origin ../hub; git push -qu origin main`)
	if checkpoint {
		m.Configure(allowOutside)
		args["outside_sandbox"], args["why"] = true, "the user asked"
	}
	return &gitProject{m, t, m.Start(), args}
}

// forEachRecorder runs a test under a checkpoint and, where there is one, under the journal.
func forEachRecorder(t *testing.T, name string, test func(*gitProject)) {
	for _, recorder := range []string{"checkpoint", "journal"} {
		t.Run(name+"/"+recorder, func(t *testing.T) {
			t.Parallel()
			if recorder == "journal" {
				rig.OnlyOn(t, "linux")
			}
			test(newGitProject(t, recorder == "checkpoint"))
		})
	}
}

// run runs a script in p. It names ~/w, for a checkpoint to cover.
func (g *gitProject) run(script string) rig.Reply {
	return g.server.Run("ls ~/w > /dev/null; "+script, g.args)
}

// change returns the undo id of a script that must succeed.
func (g *gitProject) change(script string) string {
	g.t.Helper()
	return undoIDOf(g.run(script).Exits(0))
}

func (g *gitProject) undo(id string, paths ...string) rig.Reply {
	return g.server.Call("undo", rig.Args{"id": id, "paths": append([]string{}, paths...)})
}

// mustBeSound has git check every repository and work tree.
func (g *gitProject) mustBeSound(when string) {
	g.t.Helper()
	faults := g.Sh(`cd w; for dir in hub $(find . -name .git -prune | sed 's/.git$//'); do
		git -C $dir fsck --no-dangling --no-progress 2>&1 || echo "$dir is broken"; done`)
	if faults != "" {
		g.t.Fatalf("%s, git says:\n%s", when, faults)
	}
}

const (
	gitCommit = "echo $RANDOM$RANDOM > f && git commit -qam more"
	gitPrune  = "git reflog expire --expire=now --all && git gc -q --prune=now"
	// gitElsewhere gives hub a commit that p lacks.
	gitElsewhere = `git -C ../hub update-ref refs/heads/main $(git -C ../hub commit-tree -p main -m $RANDOM main^{tree})`
	// gitSide makes a branch with a commit of its own, of which HEAD's log knows nothing.
	gitSide = `git branch side $(git commit-tree -p HEAD -m side HEAD^{tree})`
)

func TestUndoLeavesGitSoundDespiteLaterWork(t *testing.T) {
	t.Parallel()
	// The user prepares; change and later go through Paddock. A conflict must name later.
	for name, c := range map[string]struct{ prepare, change, later, conflict string }{
		"add, commit":      {"echo 3 > f", "git add f", "git commit -qm 3", ""},
		"commit, branch":   {"", gitCommit, "git branch keep && git tag -am v1 v1", ""},
		"commit, push":     {"", gitCommit, "git push -q", ""},
		"fetch, merge":     {gitElsewhere, "git -c fetch.unpackLimit=1 fetch -q", "git merge -q origin/main", ""},
		"push, tag in hub": {gitCommit, "git push -q", "git -C ../hub tag keep main", ""},
		"stash, branch":    {"echo 3 > f", "git stash -q", "git branch keep stash", ""},
		"repack, commit":   {"", "git repack -qad --write-midx", gitCommit, ""},
		"delete, gc":       {"git pack-refs --all; " + gitSide, "git branch -qD side", "git gc -q", ""},
		"delete, prune":    {gitSide, "git branch -qD side", "git prune", "pruned"},
		"unstage, prune":   {"echo 3 > f; git add f", "git reset -q", "git prune", "pruned"},
		"delete, repack": {
			gitSide + "; git repack -qad; git branch -f side $(git commit-tree -p side -m tip HEAD^{tree}); rm .git/logs/refs/heads/side",
			"git branch -qD side", "git repack -qad", "pruned",
		},
		"branch, switch": {"", "git branch side", "git switch -q side", "which the undo would remove"},
		"switch, delete": {"git switch -qc side", "git switch -q main", "git branch -qd side", "which is gone"},
		"tag, pack":      {"", "git tag v1", "git pack-refs --all", "packed-refs"},
		"shallow fetch, branch": {
			gitElsewhere + "; " + gitElsewhere, "git fetch -q --depth 1", "git branch --no-track keep origin/main", "shallow",
		},
		"commit in a submodule": {"git submodule -q add ../hub sub", "cd sub && " + gitCommit, "git -C sub branch keep", ""},
		"commit in a work tree": {"git worktree add -q ../tree", "cd ../tree && " + gitCommit, "git branch keep tree", ""},
	} {
		forEachRecorder(t, name, func(g *gitProject) {
			g.Sh("cd w/p; " + c.prepare)
			change, later := g.change(c.change), g.change(c.later)
			if c.conflict != "" {
				g.undo(change).Fails("conflict").Has(c.conflict, "by change "+later)
				g.undo(later).OK()
			}
			redo := undoIDOf(g.undo(change).OK())
			g.mustBeSound("after the undo")
			g.undo(redo).OK()
			g.mustBeSound("after undoing the undo")
		})
	}
}

func TestUndoTakesAGitFolderAsAWhole(t *testing.T) {
	t.Parallel()
	forEachRecorder(t, "paths", func(g *gitProject) {
		id := g.change(gitCommit + " && git gc -q")
		for _, part := range []string{"objects", "packed-refs"} {
			g.undo(id, "~/w/p/.git/"+part).Fails("conflict").Has("as a whole")
		}
		g.undo(id, "~/w/p/f").OK()
		g.undo(id, "~/w/p/.git").OK().Has("keep      the new objects")
		g.mustBeSound("after the undo")
	})
	forEachRecorder(t, "a new repository", func(g *gitProject) {
		ids := []string{g.change("git clone -q ../hub copy")}
		for _, script := range []string{gitCommit, "git gc -q", "mkdir -p .git/lfs/objects/ab && echo large > .git/lfs/objects/ab/cd"} {
			ids = append(ids, g.change("cd copy && "+script+" && date +%s$RANDOM > f"))
		}
		for _, id := range slices.Backward(ids[1:]) {
			g.undo(id).OK()
		}
		g.Holds("w/p/copy/.git/lfs/objects/ab/cd", "large\n")
		mine := g.Sh("cd w/p/copy; echo mine | git hash-object -w --stdin")
		g.undo(ids[0]).Fails("conflict").Has("objects/" + mine[:2])
		g.Sh(fmt.Sprintf("cd w/p/copy/.git/objects; rm %s/%s; rmdir %[1]s || true", mine[:2], strings.TrimSpace(mine[2:])))
		g.undo(ids[0]).OK()
		g.Lacks("w/p/copy")
	})
}

func TestUndoLeavesNoWorkTreeWithoutItsGitFolder(t *testing.T) {
	t.Parallel()
	g := newGitProject(t, true)
	added := g.change("git worktree add -q ../tree")
	g.undo(added, "~/w/p").Fails("conflict").Has("tree/.git would be left without its git folder")
	removed, pruned := g.change("rm -rf ../tree"), g.change("git worktree prune")
	g.undo(removed).Fails("conflict").Has("without its git folder", "by change "+pruned)
	for _, id := range []string{pruned, removed, added} {
		g.undo(id).OK()
		g.mustBeSound("after undoing " + id)
	}
}

func TestUndoInAnyOrderLeavesGitSound(t *testing.T) {
	t.Parallel()
	const dropGraph = "; rm -f .git/objects/info/commit-graph" // git itself leaves it stale, and fsck objects
	scripts := []string{
		gitCommit, gitCommit, "echo $RANDOM > NAME.txt; git add .", "git commit -qm staged", "git commit -q --amend -m $RANDOM",
		"git branch NAME", "git branch -D NAME", "git switch -q NAME", "git switch -qc NAME", "git switch -q main", "git reset -q --hard HEAD~",
		"git tag -am note vNAME", "git tag -d vNAME", "echo $RANDOM > f; git stash -q", "git stash drop", "git stash pop", "git merge -q NAME",
		gitElsewhere + "; git fetch -q", "git merge -q origin/main", "git push -qf origin HEAD:refs/heads/NAME", "git push -q origin :NAME",
		gitPrune, "git gc -q", "git prune" + dropGraph, "git repack -qad" + dropGraph, "git pack-refs --all", "git -C ../hub gc -q --prune=now",
		"git worktree add -q ../NAME NAME", "git worktree remove -f ../NAME", "cd ../NAME && " + gitCommit,
	}
	parts := [][]string{nil, nil, nil, nil, {"~/w/p/.git"}, {"~/w/p/.git/objects"}, {"~/w/p/.git/refs"}, {"~/w/hub"}}
	for seed := range *gitSeeds {
		forEachRecorder(t, fmt.Sprint("seed ", seed), func(g *gitProject) {
			random, undone := rand.New(rand.NewPCG(seed, 13)), 0
			var ids []string
			for step := 0; step < 40 || undone < 3 && step < 200; step++ {
				var reply rig.Reply
				if len(ids) == 0 || random.IntN(5) < 3 {
					reply = g.run(strings.ReplaceAll(scripts[random.IntN(len(scripts))], "NAME", string(rune('a'+random.IntN(2)))))
					g.t.Log(reply.Header())
				} else {
					id := ids[len(ids)-1-random.IntN(min(len(ids), 6))]
					reply = g.undo(id, parts[random.IntN(len(parts))]...)
					if g.t.Log(reply.Text); !reply.IsError {
						undone++
						g.mustBeSound("after undoing " + id)
					} else if reply.Code() != "not_found" {
						reply.Fails("conflict")
					}
				}
				if id := undoIDPattern.FindStringSubmatch(reply.Text); id != nil {
					ids = append(ids, id[1])
				}
			}
			if undone < 3 {
				g.t.Errorf("only %d undos went ahead", undone)
			}
		})
	}
}

func TestUndoSaysThatPackagesDoNotComeBack(t *testing.T) {
	t.Parallel()
	forEachRecorder(t, "rm", func(g *gitProject) {
		for _, remove := range []func() rig.Reply{
			func() rig.Reply { return g.run("rm -r app") },
			func() rig.Reply { return g.run("mv app $TMPDIR") },
			func() rig.Reply { return g.server.Call("delete_path", rig.Args{"path": "~/w/p/app"}) },
		} {
			g.Put("w/p/app/main.js", "mine")
			g.Put("w/p/app/node_modules/x/index.js", "")
			g.Put("w/p/app/venv/lib/site-packages/y.py", "")
			g.run("rm -r app/node_modules/x; mkdir app/node_modules/z").Lacks("not saved")
			said := []string{"app/node_modules (package folders do not come back", "lib/site-packages (package"}
			g.undo(undoIDOf(remove().Has(said...))).OK().Has(said...)
			g.Holds("w/p/app/main.js", "mine")
		}
	})
}
