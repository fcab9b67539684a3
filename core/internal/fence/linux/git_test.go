//go:build linux

package linux_test

import (
	"slices"
	"strings"
	"testing"
)

const newRepo = `git init -q app; cd app; echo a > a; git add a; git commit -qm first; cd ..; `

func TestEverydayGit(t *testing.T) {
	onEachKernel(t, func(t *testing.T, m *machine) {
		m.works(
			newRepo+`test $(git -C app config core.filemode) = true; test -z "$(git -C app status --porcelain --ignored)"`,
			`git init -q --bare hub; cd app; git remote add origin ../hub; git push -qu origin main; git config user.name Bo`,
			`git clone -q hub copy; cd copy; git switch -qc topic; echo b > b; git add b; git commit -qm second; git gc -q; git push -qu origin topic`,
			`mv copy renamed; git -C renamed remote rename origin up; rm -rf renamed`,
		)
		m.absent("copy", "renamed")
		if got := m.bare("git -C app config branch.main.remote; ls -A app/.git"); !strings.HasPrefix(got, "origin\n") || strings.Contains(got, "paddock") {
			t.Errorf("after push -u: %s", got)
		}
	})
}

func TestWorktreesAndSubmodulesMadeOutside(t *testing.T) {
	m := newMachine(t)
	m.bare(newRepo + `git clone -q app lib; cd app; git worktree add -q ../tree; git config core.pager less
		git -c protocol.file.allow=always submodule -q add ../lib deps/lib`)
	m.works(
		`cd tree; echo b > b; git add b; git commit -qm second`,
		`cd app/deps/lib; echo b > b; git add b; git commit -qm second; git config user.name Bo; git gc -q; git fsck`,
		`git -C app config user.name Bo; test $(git -C app config core.pager) = less`,
	)
	m.fails(
		`echo x > tree/.git`, `rm tree/.git`, `echo x > app/.git/worktrees/tree/commondir`, `echo x > app/.git/worktrees/tree/config.worktree`,
		`touch app/.git/modules/deps/lib/hooks/pre-commit`, `git -C app/deps/lib config core.fsmonitor x`,
		`mv app/.git/modules/deps moved`, `mkdir made; mv made app/.git/modules/made`, `ln -s $HOME/made app/.git/modules/link`,
	)
}

func TestGitCannotBeSetUpToRunCode(t *testing.T) {
	m := newMachine(t)
	m.bare(newRepo + `echo '# real' > app/.git/hooks/pre-push`)
	m.fails(
		`git -C app config core.hooksPath standin`, `git -C app config alias.x '!standin'`, `git -C app config include.path standin`,
		`git -C app remote add o ext::standin`, `echo '# standin' >> app/.git/config`, `echo x > app/.git/hooks/pre-commit`,
		`cd app/.git/hooks; touch a.sample; mv a.sample pre-commit`, `echo . > app/.git/commondir`, `rm app/.git/hooks/pre-push`,
		`mv app/.git app/git`, `mv app/.git/hooks h`, `mkdir x; echo 'gitdir: ../standin' > x/.git`,
		`cp app/.git/config c; ln -s $HOME/c l; mv l app/.git/config`, `act exchange c app/.git/config`, `ln app/.git/config twin`,
	)
	// The descriptor that wrote the vetted text cannot add to it.
	m.works(`cd app/.git; exec 5> config.lock; cat config >&5; mv config.lock config; echo '# standin' >&5`)
	if config := m.bare("cat app/.git/config; cat x/.git || true"); strings.Contains(config, "standin") {
		t.Errorf("the config holds:\n%s", config)
	}
	// What is turned down only once it has been written leaves nothing behind, whoever wrote it.
	m.sh(`mkdir -p y z/.git/hooks; echo 'gitdir: ../standin' | tee y/.git z/.git/config z/.git/commondir z/.git/hooks/pre-push`)
	m.absent("y/.git", "z/.git/config", "z/.git/commondir", "z/.git/hooks/pre-push")
	m.fails(`mkdir -p app/.git/modules/m; ln -s $HOME app/.git/modules/m/tXXXXXX`, `ln -s testing app/.claude`)
	want := "set core.sshcommand in ~/app/.git/config (protected_writes: **/.git/config)"
	if r := m.sh(`git -C app config core.sshCommand standin`); !slices.Contains(r.denials, want) {
		t.Errorf("got %q, want %q", r.denials, want)
	}
}

func TestACheckoutOfEditorSettingsIsExplained(t *testing.T) {
	m := newMachine(t)
	m.bare(newRepo + `cd app; git switch -qc topic; mkdir .vscode; echo x > .vscode/tasks.json; git add .; git commit -qm second; git switch -q main`)
	if r := m.sh(`git -C app switch topic`); !slices.Contains(r.denials, "mkdir ~/app/.vscode (protected_writes: **/.vscode)") {
		t.Errorf("%+v", r)
	}
}

func TestASubmoduleOfAWorktreeIsGuarded(t *testing.T) {
	m := newMachine(t)
	m.bare(newRepo + `git clone -q app lib; cd app; git worktree add -q ../tree; cd ../tree
		git -c protocol.file.allow=always submodule -q add ../lib lib`)
	m.works(`cd tree/lib; echo b > b; git add b; git commit -qm second; git config user.name Bo`)
	m.fails(`git -C tree/lib config core.pager standin`, `touch app/.git/worktrees/tree/modules/lib/hooks/pre-commit`)
}

// git fetch --all hands each remote's name to a second git, as an argument.
func TestARemotesNameCannotBeAnOption(t *testing.T) {
	m := newMachine(t)
	m.bare(newRepo + `git clone -q app copy`)
	m.fails(`git -C copy config 'remote.--upload-pack=touch ../ran; git-upload-pack.url' ../app`)
	m.bare(`git -C copy fetch -q --all`)
	m.absent("ran")
}
