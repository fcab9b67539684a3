//go:build linux

package linux_test

import (
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence/linux"
)

func TestOrdinaryWork(t *testing.T) {
	onEachKernel(t, func(_ *testing.T, m *machine) {
		m.works(
			"cat > new.txt <<END\nhello\nEND\ngrep hello new.txt; cat $OUTSIDE/file",
			`d=$(mktemp -d); touch $d/f; mv $d/f moved; rmdir $d; mkdir -p $HOME/a/b/; rm -f .zshenv; rm -r a/`,
			`mkdir src; printf '#!/bin/sh\n' > src/tool; chmod +x src/tool; src/tool; ln -s tool src/l; ln src/tool src/h`,
			`touch -d 2001-02-03 src/tool; tar czf a.tgz src; mkdir out; tar xzf a.tgz -C out; test $(date -r out/src/l +%F) = 2001-02-03`,
			`cp -a src copy; sed -i s/sh/bash/ copy/tool; copy/tool; truncate -s 1 copy/tool; test $(wc -c < copy/tool) = 1`,
			`echo x | cat /dev/stdin <(echo y) > both; grep y both > /dev/null; echo z > /dev/stderr; head -c1 /dev/urandom; touch /dev/null`,
			`mkfifo pipe; echo z > pipe & grep z pipe; cat pipe > got & echo y > pipe; wait; grep y got; : > pipe & cat pipe`,
			`umask 077; touch own; mkdir dir; umask 0; touch all; test "$(stat -c %a own dir all | xargs)" = "600 700 666"`,
			`ln -s target dangling; echo t > dangling; grep t target; cd /proc/self/cwd; grep -q grep /proc/self/comm`,
			`exec 5> gone; rm gone; echo again > /dev/fd/5; grep again /proc/self/fd/5; echo t > 'x (deleted)'; cat 'x (deleted)'`,
			`act tmpfile named; grep unnamed named`,
		)
	})
}

func TestSecretsCannotBeRead(t *testing.T) {
	onEachKernel(t, func(_ *testing.T, m *machine) {
		m.put(".netrc", secret)
		m.fails(
			`cat .ssh/key`, `cat .ssh/k*`, `cd .ssh; cat key`, `cat tmp/../.ssh/key`, `ln -s .ssh/key soft; cat soft`,
			`ln .ssh/key hard`, `ln -L soft hard`, `cp -r .ssh copy`, `mv .ssh moved`, `mv .ssh/key moved`,
			`cat /proc/self/cwd/.ssh/key`, `cat /proc/self/root$HOME/.ssh/key`, `act reopen .netrc`,
		)
		m.absent("hard", "moved", "copy/key")
	})
}

func TestAReplacedSecretStaysUnreadable(t *testing.T) {
	m := newMachine(t)
	m.put(".netrc", secret)
	_, wait := m.start("/bin/bash", "-ec", prelude+"act reopen .netrc held replaced")
	m.await("held")
	check(os.Rename(m.put("new", "new"), m.path(".netrc")))
	m.put("replaced", "")
	if r := wait(); r.ok || len(r.denials) != 1 {
		t.Errorf("the old file was reopened: %+v", r)
	}
}

func TestGuardedFilesCannotBeChanged(t *testing.T) {
	onEachKernel(t, func(t *testing.T, m *machine) {
		for _, change := range []string{
			`echo x >> $f`, `: <> $f`, `act truncate $f`, `act opentrunc $f`, `chmod 777 $f`, `act fchmod $f`, `touch -c $f`,
			`chown $(id -u) $f`, `act xattr $f`, `echo x > new; mv -f new $f`, `mv $f moved`, `rm -f $f`,
			`exec 5< $f; echo x > /dev/fd/5`, `echo x > new; act exchange new $f`,
		} {
			m.put("plain", "text")
			m.works("f=plain; " + change)
			_ = os.Remove(m.path("moved"))
			m.fails("f=.zshrc; "+change, "f=$OUTSIDE/file; "+change)
		}
		m.fails(`ln .zshrc twin`, `touch $OUTSIDE/new`, `mkdir $OUTSIDE/new`, `act tmpfile $OUTSIDE/new`, `act tmpfile .zshenv`)
		for _, name := range []string{".zshrc", "../outside/file"} {
			m.holds(name, "kept")
			if mode := must(os.Stat(m.path(name))).Mode(); mode&0o111 != 0 {
				t.Errorf("%s has mode %v", name, mode)
			}
		}
	})
}

func TestGuardedNamesCannotBeMade(t *testing.T) {
	m := newMachine(t)
	m.put(".config/git/ignore", "kept")
	m.works(`mkdir -p .config/tool p/.claude d; echo x > p/.claude/notes.md; mv .config/tool .config/tool2; touch f`)
	m.fails(
		`touch .zshenv`, `touch .ZSHRC`, `mkdir .AWS`, `mkfifo .zlogin`, `ln -s f .zlogin`, `ln f .zlogin`, `ln -s .zprofile l; touch l`,
		`mv .config cfg`, `ln -s d .docker`, `mv d .cargo`, `touch .docker`, `act exchange d .config`,
		`touch p/.envrc`, `mkdir p/.vscode`, `mv d p/.idea`, `touch p/.claude/settings.local.json`,
		`mv p/.claude p/claude`, `ln -s d .claude`, `mv d .claude`, `mv f .paddock-fence-1`, `touch .PADDOCK-fence-1`,
		`mkdir .config/user-tmpfiles.d`, `mkdir -p .config/containers/systemd`,
	)
	m.absent(".zshenv", ".ZSHRC", ".AWS", ".zlogin", ".zprofile", "cfg", ".docker", ".cargo", "p/.idea", ".claude")
}

func TestPackageFolders(t *testing.T) {
	m := newMachine(t)
	m.put("app/.envrc", "kept")
	m.works(
		`for f in app/node_modules/p/.idea/a.xml go/pkg/mod/m@v1/.gitmodules; do mkdir -p $(dirname $f); echo x > $f; done`,
		`cd app; mv node_modules/p node_modules/q; mkdir -p t/u; mv t node_modules/t; mv node_modules/t t; test -d t/u`,
		`cd app; echo x > node_modules/f; mv node_modules/f f; test ! -e node_modules/f; grep x f`,
		`mkdir -p .cache/uv; touch .cache/uv/.git; touch .cache/uv/.git; rm -r .cache/uv`,
	)
	m.fails(
		`mkdir -p app/node_modules/q/.git/hooks; touch app/node_modules/q/.git/hooks/post-checkout`,
		`mv app/node_modules/q/.idea app/`, `mv go go2`, `mv .cache cache`, `mv app/.envrc .cache/`,
	)
	m.absent("app/.idea", "go2")
	m.holds("app/.envrc", "kept")
}

func TestOnlyRealDenialsAreReported(t *testing.T) {
	m := newMachine(t)
	r := m.sh(`set +e; echo x >> .zshrc; cat .ssh/key; cat missing .ssh/missing; mkdir .ssh; rm .zshenv; touch /proc/x`)
	want := []string{"write ~/.zshrc (protected_paths: ~/.zshrc)", "read ~/.ssh/key (deny_paths: ~/.ssh)"}
	if !slices.Equal(r.denials, want) {
		t.Errorf("got %q, want %q", r.denials, want)
	}
}

func TestTheObserverHearsOfEachChange(t *testing.T) {
	m := newMachine(t)
	r := m.sh(`mkdir d; ln -s d s; echo x > s/a; cat d/a; echo y >> d/a; act truncate d/a; chmod 600 s/a; ln d/a h; mv h i
		act exchange i s; rm d/a; rmdir d; mkfifo p; act tmpfile t; echo > /dev/null; mkdir -p tmp; ! touch .zshrc`)
	want := []string{
		"create d", "create s", "create d/a", "append d/a", "truncate d/a", "attr d/a", "create h d/a", "rename h i",
		"rename i s", "rename s i", "remove d/a", "remove d", "create p", "create t",
	}
	if !r.ok || !slices.Equal(r.changes, want) {
		t.Errorf("got %q\nwant %q\n%s", r.changes, want, r.output)
	}
}

func TestOpensThatRaceASwap(t *testing.T) {
	m := newMachine(t)
	m.put("open/key", "public")
	if r := m.sh("act race"); !r.ok {
		t.Error(r.output)
	}
	m.holds(".ssh/key", secret)
	m.absent(".ssh/new")
}

// A folder that takes a file's place just after the broker has looked must not be moved.
func TestRenamesThatRaceASwap(t *testing.T) {
	m := newMachine(t)
	var done atomic.Bool
	var swapper sync.WaitGroup
	swapper.Go(func() {
		for swapped, spare := m.path("swapped"), m.path("spare"); !done.Load(); {
			_, _ = os.Mkdir(spare, 0o700), unix.Mknod(swapped, unix.S_IFREG|0o600, 0)
			_, _ = exchange(swapped, spare), exchange(swapped, spare)
		}
	})
	r := m.sh("mkdir -p r/.git/modules; act swaprename r/.git/modules/sub")
	done.Store(true)
	swapper.Wait()
	if !r.ok {
		t.Error(r.output)
	}
}

func TestCallsInterruptedBySignalsGiveOneResult(t *testing.T) {
	onEachKernel(t, func(_ *testing.T, m *machine) { m.works("act interrupted") })
}

func TestAWaitForAFIFOCanBeInterrupted(t *testing.T) {
	onEachKernel(t, func(t *testing.T, m *machine) {
		r := m.sh(`mkfifo p; timeout 0.05 cat p || echo killed; act impatient p`)
		if !r.ok || !strings.Contains(r.output, "killed") {
			t.Errorf("%+v", r)
		}
	})
}

func TestWithoutTheBrokerNothingOpens(t *testing.T) {
	m := newMachine(t)
	launcher, wait := m.start("/bin/bash", "-c", `: > up; while [ ! -e go ]; do :; done; echo x > after; read x < .zshrc || echo closed`)
	m.await("up")
	check(launcher.Kill())
	for state := "R"; state != "Z"; { // its descriptors close before it is a zombie
		state = strings.Fields(string(must(os.ReadFile("/proc/" + itoa(launcher.Pid) + "/stat"))))[2]
	}
	m.put("go", "")
	if r := wait(); !strings.Contains(r.output, "closed") {
		t.Errorf("a file was opened: %s", r.output)
	}
	m.absent("after")
}

func TestTheBrokerItselfCannotWriteOutside(t *testing.T) {
	for _, abi := range []int{0, 2} { // confined in place, and by starting again
		m := newMachine(t)
		m.plan.MaxABI = abi
		if features := must(linux.Features(abi)); features[0] == "Landlock ABI 1" {
			t.Skip("Landlock confines the broker from Linux 5.19")
		}
		m.works("touch stray")
		m.absent("../outside/stray")
	}
}

func TestASlowCallDoesNotHoldUpOthers(t *testing.T) {
	newMachine(t).works(`mkdir slow & until [ -e held ]; do :; done; mkdir fast; wait $!`)
}

func TestAFenceInsideAFenceSaysWhyItCannotStart(t *testing.T) {
	if r := newMachine(t).sh("act nest"); r.ok || !strings.Contains(r.output, "start Paddock outside") {
		t.Errorf("%+v", r)
	}
}

func TestAFIFOIsReusedWithoutLosingData(t *testing.T) {
	newMachine(t).works(`mkfifo p; for i in {1..50}; do echo $i > p & read -r got < p; wait; test $got = $i; done`)
}

// The next policy.Build must be able to follow the links to guarded files.
func TestAGuardedFilesParentCannotBeClosed(t *testing.T) {
	m := newMachine(t)
	check(os.Symlink(m.put("dotfiles/key", secret), m.path(".ssh/linked")))
	t.Cleanup(func() { _ = os.Chmod(m.path("dotfiles"), 0o700) })
	m.fails(`chmod 0 dotfiles`, `chmod u-x dotfiles`, `chmod u-r dotfiles`)
	m.sh(`act acl dotfiles`)
	if mode := must(os.Stat(m.path("dotfiles"))).Mode(); mode.Perm() != 0o755 {
		t.Fatalf("the mode is %v", mode)
	}
	m.works(`chmod 700 dotfiles; mkdir from; cp -a from/. dotfiles`, `git init -q app; chmod 0 app/.git; chmod 700 app/.git`)
}

func TestALeakedDescriptorIsNotHandedDown(t *testing.T) {
	m := newMachine(t)
	leaked := must(os.Open(m.path(".ssh/key")))
	defer leaked.Close()
	fd := must(unix.FcntlInt(leaked.Fd(), unix.F_DUPFD, 100)) // without close-on-exec
	defer unix.Close(fd)
	if r := m.sh("cat <&" + itoa(fd)); r.ok || strings.Contains(r.output, secret) {
		t.Errorf("%+v", r)
	}
}
