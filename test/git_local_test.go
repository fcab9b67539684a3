package test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

var (
	gitSeed  = flag.Uint64("git.seed", 1, "the seed of the first sequence of git commands")
	gitRuns  = flag.Uint64("git.runs", 1, "how many sequences to run")
	gitSteps = flag.Int("git.steps", 5, "how many random commands follow the fixed ones")
)

// project has a file for each built-in pattern.
var project = map[string]string{
	"a.txt": "a\n", "lib/b.txt": "b\n", "doc/c.txt": "c\n", ".vscode/settings.json": "{}\n", ".envrc": "# none\n",
	".idea/misc.xml": "<a/>\n", ".claude/settings.json": "{}\n", ".claude/skills/a/b/c/d/e.md": "e\n", ".mcp.json": "{}\n",
}

// gitCommands run in app, in this order and then at random. Many fail in some states, which must also be the same.
var gitCommands = []string{
	"echo N >> a.txt && git commit -qam N", "git switch -qc topic", "git push -qu origin HEAD", "git branch -m renamed", "git switch -q main",
	"git checkout -q topic", "git branch -u origin/main", "git branch -qD renamed", "git remote add up ../../hub.git", "git fetch -q up",
	"git remote rename up upstream", "git remote set-url upstream ../../lib.git", "git remote remove upstream",
	"git config diff.algorithm patience", "git config --unset diff.algorithm", "git config alias.st 'status -s'", "git init -q",
	"git worktree add -q -b side ../side", "cd ../side && echo N > s && git add s && git commit -qm N && git push -qu origin side",
	"cd ../side && git sparse-checkout set lib .vscode .idea .claude", "touch ../side/stray; git worktree remove ../side", "git worktree remove --force side",
	"git worktree add -q --detach ../gone && rm -rf ../gone; git worktree prune",
	"mkdir -p leaf && echo N > leaf/leaf.txt; git submodule -q add ../lib.git leaf; grep -q n leaf/leaf.txt && rm -r leaf",
	"git submodule -q add ../lib.git vendor/lib && git commit -qm N", "git submodule -q update --init --recursive", "git submodule -q update --remote",
	"cd vendor/lib && git config user.name N && git switch -qc inner", "git submodule -q sync --recursive",
	"git submodule -q set-url vendor/lib ../lib.git/ && git commit -qam N",
	"git clone -q --recurse-submodules . ../copy", "git clone -q . ../plain && cd ../plain && git submodule -q update --init --recursive", "rm -rf ../copy ../plain",
	"git sparse-checkout set lib .vscode .idea .claude vendor", "git sparse-checkout disable", "git stash -q -u; git stash -q pop", "git gc -q",
	"git merge -q --no-edit side", "git rebase -q main", "git init -q nested/deep && git -C nested/deep commit -qm N --allow-empty", "rm -rf nested",
}

// describeGit prints all that a person could tell apart in the repositories below a folder.
const describeGit = `for git in $(find . -name .git | sort); do (
		cd $git/.. 2>/dev/null || cd $(dirname $git); echo "== $git"; test -f .git && cat .git
		git for-each-ref; git symbolic-ref -q HEAD; git config --local --list | sort; git config --worktree --list | sort
		git ls-files --stage -t; git status --porcelain; git worktree list; git fsck --no-dangling --no-progress
		ls $(git rev-parse --git-common-dir) | grep paddock
	) 2>&1; done; find . -name .git -prune -o -type f -print | sort`

func TestGitDoesTheSameFencedAsBare(t *testing.T) {
	t.Parallel()
	for seed := *gitSeed; seed < *gitSeed+*gitRuns; seed++ {
		commands, random := gitCommands, rand.New(rand.NewPCG(seed, 0))
		if seed > 1 {
			commands = nil
		}
		for range *gitSteps {
			commands = append(commands[:len(commands):len(commands)], gitCommands[random.IntN(len(gitCommands))])
		}
		// Both run at the same paths, since those enter some commits.
		f := newForge(t)
		f.Env["GIT_AUTHOR_DATE"], f.Env["GIT_COMMITTER_DATE"] = "2020-01-01T00:00:00Z", "2020-01-01T00:00:00Z"
		f.configure("[protocol \"file\"]\nallow = always\n[gc]\nautoDetach = false\n")
		f.publish("hub", project)
		f.publish("leaf", map[string]string{"leaf.txt": "l\n"})
		f.publish("lib", map[string]string{"l.txt": "l\n", ".vscode/tasks.json": "{}\n"})
		f.Sh("cd " + f.Outside + "/lib-draft; git remote add origin ../lib.git; git submodule -q add " + f.Outside + "/leaf.git; git commit -qm second; git push -q origin main")
		play := func(run func(command string) (int, string)) (statuses []int, said []string, state string) {
			f.Sh("rm -rf all; mkdir -p all/work; cp -r " + f.Outside + "/{hub,lib}.git all; git clone -q all/hub.git all/work/app")
			for i, command := range commands {
				status, text := run(strings.ReplaceAll(command, "N", fmt.Sprint("n", i)))
				statuses, said = append(statuses, min(status, 1)), append(said, text)
			}
			return statuses, said, f.Sh("set +e; cd all; " + describeGit)
		}
		wantStatuses, _, want := play(func(command string) (int, string) {
			cmd := f.Command(t.Context(), "bash", "-c", command)
			cmd.Dir = f.Path("all/work/app")
			text, _ := cmd.CombinedOutput()
			return cmd.ProcessState.ExitCode(), string(text)
		})
		s := f.Start()
		statuses, said, got := play(func(command string) (status int, text string) {
			reply := s.Run(command, rig.Args{"cwd": "~/all/work/app", "will_change": []string{"~/all"}})
			_, _ = fmt.Sscan(reply.Find(`exit (\d+)`), &status)
			return status, reply.Text
		})
		for i := range commands {
			if statuses[i] != wantStatuses[i] || strings.Contains(said[i], "blocked") {
				t.Fatalf("seed %d: bare, step %d gives status %d; fenced:\n%s\nafter:\n%s", seed, i, wantStatuses[i], said[i], strings.Join(commands[:i], "\n"))
			}
		}
		if got != want {
			t.Fatalf("seed %d: the states differ:\n%s\nafter:\n%s", seed,
				f.Sh("diff -U8 "+f.Put("want", want)+" "+f.Put("got", got)+" || true"), strings.Join(commands, "\n"))
		}
	}
}

func TestANewProjectArrivesWholeAndIsThenProtected(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	f.publish("kit", project)
	f.Sh("tar cf kit.tar -C " + f.Outside + "/kit-draft --exclude .git .; mkdir old")
	f.Configure("[fence]\nprotected_writes = [\"**/*.lock.json\"]\n")
	s := f.Start()
	quietly(s, "git clone -q "+f.Outside+"/kit.git && mkdir -p deep/unpacked && tar xf kit.tar -C deep/unpacked")
	for name, text := range project {
		f.Holds("kit/"+name, text)
		f.Holds("deep/unpacked/"+name, text)
	}
	for _, command := range []string{
		"echo x >> kit/.envrc", "rm kit/.envrc", "rm -r kit/.vscode", "mkdir old/.vscode", "mkdir -p old/.vscode/new && touch old/.vscode/new/.envrc",
		"mkdir one && touch one/a.lock.json", "mkdir two && touch two/.envrc && mv two/.envrc old/", "mkdir three && git init -q three && echo x > three/.git/hooks/pre-commit",
		"false && rm -rf kit; echo x >> kit/.envrc", "false && rm -rf kit; echo x > kit/.git/hooks/pre-commit",
	} {
		s.Run(command).Exits(1).Has("protected_writes")
	}

	f.Put("kit/.git/hooks/pre-commit", "#!/bin/sh\n")
	s.Run("rm kit/.git/hooks/pre-commit").Exits(1)
	s.Call("delete_path", rig.Args{"path": "kit/.vscode"}).Fails("refused")
	s.Call("undo", rig.Args{"id": s.Call("delete_path", rig.Args{"path": "kit"}).OK().Find(`undo id (\w+)`)}).OK()
	s.Call("undo", rig.Args{"id": quietly(s, "rm -rf kit/.git").Find(`undo id (\w+)`)}).OK()
	f.Holds("kit/.git/hooks/pre-commit", "#!/bin/sh\n")
	quietly(s, `rm -rf kit deep; dir=$(mktemp -d) && git clone -q `+f.Outside+`/kit.git $dir/kit && rm -r -f $dir`)
	f.Lacks("kit", "deep")
}

func TestAHalfDoneCheckoutIsTakenBack(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	f.publish("kit", project)
	f.Sh("git clone -q " + f.Outside + "/kit.git app; cd app; git switch -qc next; echo '[]' > .vscode/settings.json; echo >> .envrc; " +
		"echo b >> lib/b.txt; " + commit("second") + "; git switch -q main; echo mine > notes; git add notes; git commit -qm mine; echo draft >> doc/c.txt")
	const state = "cd app; git status --porcelain; git log --format=%s; git stash list; git branch; cat a.txt doc/c.txt lib/b.txt .vscode/settings.json"
	before, s := f.Sh(state), f.Start()
	for _, command := range []string{"git switch -q next", "git rebase -q --autostash next", "git merge -q --no-edit next", "git reset -q --hard next 2> /dev/null"} {
		s.Run(command+" && touch "+f.Temp+"/went-on", inApp).Has(`.envrc","`, `.vscode/settings.json"]`, "request_access").Lacks("exit 0")
		if after := f.Sh(state); after != before || f.Exists(f.Temp+"/went-on") {
			t.Fatalf("after %s:\n%s", command, after)
		}
	}
}

func TestGitCannotBeSetUpToRunAnythingLater(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	f.Sh("git clone -q " + f.Outside + "/app.git; git -C app config core.pager less")
	f.Put("app/template/hooks/pre-commit", "#!/bin/sh\n# standin\n")
	s := f.Start()
	s.Run("git config core.hooksPath .husky/standin || true", inApp).Has("hooks are not set up", `request_access {"write":["`+f.Path("app/.git/config"))
	for _, command := range []string{
		"git config core.fsmonitor standin", "git config alias.x '!standin'", "git config core.worktree standin", "git remote add o ext::standin",
		"git config extensions.worktreeConfig true; git config --worktree core.pager standin", "git clone -q -c core.pager=standin . one",
		"git init -q --template template two", "git init -q --separate-git-dir standin three",
	} {
		s.Run(command, inApp).Has("blocked")
	}
	if found := f.Sh("cd app; grep -rl standin .git */.git 2> /dev/null || true; git config core.pager"); found != "less\n" {
		t.Errorf("these hold what was refused:\n%s", found)
	}
}

func TestTheUsersOwnTemplateGivesItsHooks(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	f.Put("dotfiles/template/hooks/pre-commit", "#!/bin/sh\necho checked\n")
	f.configure("[init]\ntemplateDir = ~/dotfiles/template\n")
	quietly(f.Start(), "git init -q app && git -C app commit -qm first --allow-empty").Has("checked")
}

func TestARepositoryCanBeCopiedAndUnpacked(t *testing.T) {
	rig.OnlyOn(t, "linux")
	t.Parallel()
	f := newForge(t)
	f.publish("kit", project)
	f.Sh("git clone -q " + f.Outside + "/kit.git app; cd app; git -c protocol.file.allow=always submodule -q add ../app.git sub; git commit -qm second; tar cf ../app.tar .")
	s := f.Start()
	quietly(s, "cp -a app copy && mkdir unpacked && tar xf app.tar -C unpacked")
	f.Sh("diff -r app copy; diff -r app unpacked; test ! app/.git/config -ot copy/.git/config; git -C copy/sub fsck")

	f.Sh("git -C app config core.pager standin")
	s.Run("cp -a app other").Has("blocked set core.pager")
	f.Lacks("other/.git/config")
}

func TestASessionKeepsItsGitWhateverItsStartUpFilesDo(t *testing.T) {
	t.Parallel()
	m := withTmux(t)
	m.Env["SHELL"] = rig.NeedProgram(t, "zsh")
	m.Put(".zshrc", "PATH=/usr/bin:$PATH\n")
	s := m.Start()
	s.Call("session_start", rig.Args{"name": "work"}).OK()
	s.Call("session_send", rig.Args{"name": "work", "text": "git init -q app; echo status-$?", "until": `status-\d`, "wait_s": 40}).Has("status-0")
}
