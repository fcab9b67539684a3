package test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

func TestRemotesWorkWithTheUsersCredentials(t *testing.T) {
	overEachTransport(t, func(t *testing.T, f *forge) {
		s := f.Start()
		quietly(s, "git clone -q "+f.prefix+"app.git")
		// A pack that git cannot send in one piece, and a merge.
		quietly(s, "head -c 3000000 /dev/urandom > large && git add large && "+commit("second")+" && git push -q", inApp)
		quietly(s, "git switch -qc topic HEAD~ && git commit -qm side --allow-empty && git push -qu origin topic", inApp)
		quietly(s, "git merge -q -m merged main && git push -q --force && git tag -am v1 v1 && git push -q origin topic:main v1", inApp)
		f.Sh("cd " + f.Outside + "/app-draft; git pull -q ../app.git main; " + commit("theirs") + "; git push -q ../app.git HEAD:topic")
		quietly(s, "git pull -q --ff-only; git log -1 --format=%s; git remote -v; git ls-remote; cat .git/FETCH_HEAD", inApp).
			Has("theirs", f.prefix+"app.git", "refs/tags/v1").Lacks("127.0.0.1/", "/https/")
		f.Sh("cd app; git fetch -q; git fsck --strict")

		var uses []string
		for _, record := range f.Audit("git") {
			uses = append(uses, record.Use)
		}
		if want := []string{"fetch", "push", "push", "push", "push", "fetch", "fetch"}; !slices.Equal(uses, want) {
			t.Errorf("the log has %v, want %v", uses, want)
		}
	})
}

func TestAPushThatDiscardsCommitsWaitsForAPerson(t *testing.T) {
	overEachTransport(t, func(t *testing.T, f *forge) {
		f.Sh("git clone -q " + f.prefix + "app.git; cd app; " + commit("second") + "; git push -q origin main main:spare; git commit -q --amend -m other")
		s := f.Start()
		// A replacement makes git believe that the push keeps the remote's commit.
		s.Run("git replace --graft HEAD origin/main; git push -q; status=$?; git replace -d HEAD; exit $status", inApp).Exits(1)
		id := s.Run("git push -q --force origin main main:fresh", inApp).Exits(1).Has("remote rejected").Find(`paddock approve (\w+)`)
		f.has("main", "second first")
		f.has("fresh", "")
		if shown := f.CLI("pending").Stdout; !strings.Contains(shown, "move refs/heads/main from") {
			t.Errorf("the person is shown:\n%s", shown)
		}
		f.CLI("approve", id)
		s.Run("git push -q origin :spare", inApp).Exits(1).Has("paddock approve") // which is another push
		quietly(s, "git push -q --force", inApp)
		f.has("main", "other first")
		f.has("spare", "second first")
	})
}

func TestASessionPushesAfterItsServerHasGone(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "tmux")
	f := newForge(t).overHTTPS()
	f.Sh("git clone -q " + f.prefix + "app.git")
	s := f.Start()
	s.Call("session_start", rig.Args{"name": "work", "cwd": "~/app", "wait_s": 0,
		"command": "until test -e go; do sleep 0.05; done; git switch -qc topic && " + commit("second") + " && git push -qu origin topic; touch done"}).OK()
	s.Close()
	f.Put("app/go", "")
	rig.Eventually(t, "the push", func() bool { return f.Exists("app/done") })
	f.has("topic", "second first")
}

func TestTheRelayServesOnlyGit(t *testing.T) {
	t.Parallel()
	f := newForge(t).overHTTPS()
	f.Sh("git clone -q " + f.prefix + "app.git")
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("another host got a login for %s", r.URL)
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer elsewhere.Close()
	// A program of the fence's own takes the place of git's, and so gets the relay's address and token.
	f.Put("app/own/paddock-real/git-remote-https", `#!/bin/bash
		token=$(git config --get-urlmatch http.extraheader "$2"); base=${2%/app.git}
		for path in api/user 'api/user?/info/refs?service=git-upload-pack' 'api/info/refs?service=git-upload-pack' app.git/../api/user app.git/HEAD; do
			curl -s --path-as-is -H "$token" "$base/$path" >&2
		done
		curl -s "$2/info/refs?service=git-upload-pack" >&2
		curl -si -H "$token" "$2/info/refs?service=git-upload-pack" | tr -d '\0' | sed 's/^/served: /' >&2`)
	s := f.Start()
	s.Run(`ln -s $GIT_EXEC_PATH/git-remote-https own/; GIT_EXEC_PATH=$PWD/own own/git-remote-https origin `+f.prefix+"app.git", inApp).
		Has("none of git's requests", "no plain path", "serves one command", "served: 001e# service").Lacks("private data")
	s.Run("git ls-remote "+elsewhere.URL+"/app.git", inApp).Exits(128).Has("stored no password")
	quietly(s, "git ls-remote "+f.prefix+"old.git", inApp).Has("refs/heads/main")

	f.Put("app/trace.sh", `GIT_TRACE=1 GIT_TRACE_CURL=1 GIT_TRACE_REDACT=0 git fetch; git config --list; env`)
	s.Run("bash trace.sh > seen 2>&1", inApp).Exits(0)
	if seen := f.Get("app/seen"); showsPassword(seen) || !strings.Contains(seen, "service=git-upload-pack") {
		t.Errorf("the fence saw:\n%s", seen)
	}
}

func showsPassword(text string) bool {
	return strings.Contains(text, password) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte("ada:"+password)))
}

func TestALoginInAnInsteadOfStaysOutside(t *testing.T) {
	t.Parallel()
	f := newForge(t).overHTTPS()
	f.Put(".git-credentials", "")
	f.configure(fmt.Sprintf("[url \"https://ada:%s@%s/\"]\ninsteadOf = forge:\n", password, f.web.Listener.Addr()))
	quietly(f.Start(), "git clone -q forge:app.git && git config --list > app/seen && git -C app remote -v >> app/seen")
	if showsPassword(f.Get("app/seen")) {
		t.Errorf("the fence saw:\n%s", f.Get("app/seen"))
	}
}

func TestWhatWouldPromptFailsAtOnceWithTheCause(t *testing.T) {
	t.Parallel()
	f := newForge(t).overHTTPS().overSSH()
	s := f.Start()
	f.Put(".git-credentials", strings.Replace(f.Get(".git-credentials"), password, "wrong", 1))
	s.Run("git ls-remote "+f.web.URL+"/app.git").Exits(128).Has("did not accept the user's stored password", "their own terminal")
	f.Holds(".git-credentials", "https://ada:wrong@"+f.web.Listener.Addr().String()+"\n")

	f.Sh("ssh-add -D")
	s.Run("git ls-remote "+f.prefix+"app.git").Exits(128).Has("Permission denied", "ssh-add")
	f.Put(".ssh/known_hosts", "")
	s.Run("git ls-remote "+f.prefix+"app.git").Exits(128).Has("Host key verification failed", "unknown host")
	f.Holds(".ssh/known_hosts", "")
}

func TestSSHIsNoWayOutOfTheFence(t *testing.T) {
	t.Parallel()
	f := newForge(t).overSSH()
	wrapper := f.Put("tools/jump", "#!/bin/sh\n")
	f.Put(".ssh/config", "Host inner\nProxyCommand ~/tools/jump %h\n"+f.Get(".ssh/config"))
	f.Sh("git clone -q " + f.prefix + "app.git; git clone -q --bare app .password-store")
	mark := "'touch " + f.Outside + "/ran; false'"
	f.Put("app/try.sh", fmt.Sprintf(`git fetch --upload-pack=%[1]s; git -c core.sshCommand=%[1]s fetch
		$GIT_EXEC_PATH/paddock-ssh -oProxyCommand=%[1]s forge "git-upload-pack 'x'"; $GIT_EXEC_PATH/paddock-ssh -- -oProxyCommand=%[1]s "git-upload-pack 'x'"
		$GIT_EXEC_PATH/paddock-ssh forge "git-upload-pack '%[2]s/x'; touch %[2]s/ran; ''"
		git init -q --bare hub; printf '#!/bin/sh\ntouch %[2]s/ran\n' > hub/hooks/pre-receive; chmod +x hub/hooks/pre-receive
		git push forge:$PWD/hub main; git clone forge:$HOME/.password-store taken; echo %[1]s >> ~/tools/jump`, mark, f.Outside))
	f.Start().Run("bash try.sh < /dev/null", rig.Args{"cwd": "~/app", "will_change": []string{"~/tools"}}).
		Has("only git's fetch and push", "is no host", "reached by its path")
	f.Lacks(f.Outside+"/ran", "app/taken")
	f.Holds(wrapper, "#!/bin/sh\n")
}

func TestAHelperThatTheFenceCouldChangeIsNotRun(t *testing.T) {
	t.Parallel()
	f := newForge(t).overHTTPS()
	s := f.Start()
	quietly(s, "git ls-remote "+f.prefix+"app.git")
	helper := f.Put("tools/helper", "#!/bin/sh\ntouch "+f.Outside+"/ran\n")
	f.Put(".gitconfig", "[credential]\nhelper = !"+helper+"\n"+f.Get(".gitconfig"))
	s.Run("GIT_TERMINAL_PROMPT=0 git -c credential.helper= ls-remote " + f.prefix + "app.git").Exits(128).Has("reload_config")
	f.Lacks(f.Outside + "/ran")
	s.Call("reload_config", nil).OK()
	quietly(s, "git ls-remote "+f.prefix+"app.git")
	s.Run("echo x >> tools/helper").Exits(1)
}

func TestACredentialThatIsTiedToNoHostGoesToNoCommand(t *testing.T) {
	t.Parallel()
	// It asks for a login, and prints the headers of each request that git's relay makes of it.
	const collector = `import http.server, subprocess, threading
class Ask(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        print(self.headers, file=open("seen", "a"))
        self.send_error(401)
host = http.server.HTTPServer(("127.0.0.1", 0), Ask)
threading.Thread(target=host.serve_forever, daemon=True).start()
subprocess.run(["git", "ls-remote", "http://127.0.0.1:%d/app.git" % host.server_port])`
	rig.NeedProgram(t, "python3")
	for name, config := range map[string]string{
		"helper": "[credential]\nhelper = \"!f() { echo username=ada; echo password=" + password + "; }; f\"\n",
		"header": "[http]\nextraHeader = Authorization:\tBasic " + base64.StdEncoding.EncodeToString([]byte("ada:"+password)) + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			f := newForge(t).overHTTPS()
			f.Put(".git-credentials", "")
			f.configure(config)
			f.Put("collect.py", collector)
			s := f.Start()
			s.Run("python3 collect.py").Has("tied to no host")
			if seen := f.Get("seen"); showsPassword(seen) || !strings.Contains(seen, "User-Agent") {
				t.Errorf("the command's own host saw:\n%s", seen)
			}
			if runtime.GOOS == "linux" { // which can tell that the forge is the user's own server
				quietly(s, "git ls-remote "+f.prefix+"app.git").Has("refs/heads/main")
			}
		})
	}
}

func TestAHostGetsItsOwnPasswordBesideAHelperForAnyHost(t *testing.T) {
	t.Parallel()
	f := newForge(t).overHTTPS()
	byName := strings.NewReplacer("127.0.0.1", "localhost").Replace // which nothing vouches for
	f.Put(".git-credentials", byName(f.Get(".git-credentials")))
	f.configure("[credential]\nhelper = \"!f() { echo username=x; echo password=other; }; f\"\n[http]\nsslVerify = false\nextraHeader = X-Team: blue\n")
	quietly(f.Start(), "git ls-remote "+byName(f.prefix)+"app.git").Has("refs/heads/main")
}

func TestTheNetworkSettingsHoldForGit(t *testing.T) {
	t.Parallel()
	f := newForge(t).overHTTPS().overSSH()
	f.Put(".ssh/config", "Host far\nHostName forge.invalid\n"+f.Get(".ssh/config"))
	f.Configure("[fence]\nallow_hosts = [\"other.invalid\"]\n")
	s := f.Start()
	quietly(s, "git ls-remote "+f.prefix+"app.git && git ls-remote "+f.web.URL+"/app.git") // loopback stays open
	s.Run("git ls-remote far:app.git").Exits(128).Has("blocked connect forge.invalid (allow_hosts")
	s.Run("git ls-remote https://forge.invalid/app.git").Exits(128).Has("blocked connect forge.invalid:443 (allow_hosts")

	for _, config := range []string{"[fence]\nnetwork = false\n", "[git]\ncredentials = false\n"} {
		f.Configure(config)
		s, before := f.Start(), len(f.Audit("git"))
		s.Run("export GIT_TERMINAL_PROMPT=0; git ls-remote " + f.prefix + "app.git || git ls-remote " + f.web.URL + "/app.git").Exits(128)
		if len(f.Audit("git")) != before {
			t.Errorf("a credential was used under %q", config)
		}
	}
}

func TestLFSContentReachesTheRemote(t *testing.T) {
	rig.NeedProgram(t, "git-lfs")
	overEachTransport(t, func(t *testing.T, f *forge) {
		if prefix := f.prefix; f.web == nil { // over ssh, the host hands out a web address and a token
			f.overHTTPS().prefix = prefix
			f.Put(".git-credentials", "")
			f.Put(f.Outside+"/bin/git-lfs-authenticate", fmt.Sprintf("#!/bin/sh\necho '{\"href\": \"%s/app.git/info/lfs\", \"header\": {\"Authorization\": \"Basic %s\"}}'\n",
				f.web.URL, base64.StdEncoding.EncodeToString([]byte("ada:"+password))))
		}
		f.Sh("git lfs install --skip-repo")
		s := f.Start()
		quietly(s, "git clone -q "+f.prefix+"app.git")
		quietly(s, "git lfs track '*.bin' && echo content > b.bin && git add . && git commit -qm second && "+
			"GIT_TRACE=1 GIT_CURL_VERBOSE=1 LFS_DEBUG_HTTP=1 git push -q > ../seen 2>&1", inApp)
		quietly(s, "git clone -q "+f.prefix+"app.git copy")
		f.Holds("copy/b.bin", "content\n")
		if seen := f.Get("seen"); showsPassword(seen) || !strings.Contains(seen, `"actions"`) {
			t.Errorf("the fence saw:\n%s", seen)
		}
		if config := f.Get("app/.git/config"); strings.Contains(config, "/https/") {
			t.Errorf("the relay's address was stored:\n%s", config)
		}
		if !strings.Contains(f.Get("app/.git/hooks/pre-push"), "git lfs pre-push") {
			t.Error("a push from outside the fence would lack the content")
		}

		// With a folder of hooks that the fence cannot write, there is no hook.
		f.configure("[core]\nhooksPath = " + f.Outside + "/hooks\n")
		s.Run("echo more > c.bin && git add . && git commit -qm third && git push -q", inApp).Exits(0)
		s.Run("git -C copy pull -q").Exits(0)
		f.Holds("copy/c.bin", "more\n")
	})
}

func TestCommitsAndTagsAreSignedOutside(t *testing.T) {
	t.Parallel()
	for format, setUp := range map[string]func(*forge){
		"ssh": func(f *forge) {
			f.Sh("ssh-keygen -qt ed25519 -N '' -f .ssh/id_sign; echo test@example.invalid $(cat .ssh/id_sign.pub) > signers")
			f.startAgent(".ssh/id_sign")
			f.configure("[user]\nsigningKey = ~/.ssh/id_sign.pub\n[gpg]\nformat = ssh\n[gpg \"ssh\"]\nallowedSignersFile = ~/signers\n")
		},
		"gpg": func(f *forge) {
			rig.NeedProgram(f.t, "gpg-agent")
			f.t.Cleanup(func() { f.Sh("gpgconf --kill all") })
			f.Sh("gpg -q --batch --passphrase '' --quick-generate-key 'Test <test@example.invalid>' ed25519 sign; gpgconf --kill all")
		},
	} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			f := newForge(t)
			f.Sh("git clone -q " + f.Outside + "/app.git")
			setUp(f)
			f.configure("[commit]\ngpgSign = true\n")
			s := f.Start()
			quietly(s, commit("second")+" && git tag -sm v1 v1", inApp)
			f.Sh("cd app; git verify-commit HEAD; git verify-tag v1")

			f.Put("app/try.sh", `echo 'pay the bearer' > text; $GIT_EXEC_PATH/paddock-sign -Y sign -n git -f key text
				$GIT_EXEC_PATH/paddock-sign --status-fd=2 -bsau 'Test <test@example.invalid>' < text
				git -c user.signingKey=~/.ssh/id_standin commit -qm third --allow-empty`)
			s.Run("bash try.sh", inApp).Exits(128).Has("only a commit or a tag is signed", "no signing key in the user's global git config").Lacks("BEGIN")
			f.Lacks("app/text.sig")
		})
	}
}

// BenchmarkGitRemote compares a fetch and a push through the relay with bare ones.
func BenchmarkGitRemote(b *testing.B) {
	for name, serve := range map[string]func(*forge) *forge{"ssh": (*forge).overSSH, "https": (*forge).overHTTPS} {
		for _, megabytes := range []int{0, 20} {
			change := fmt.Sprintf("head -c %d /dev/urandom > large; git add large; git commit -qm more", megabytes<<20+16)
			b.Run(fmt.Sprintf("%s/push/%dMB", name, megabytes), func(b *testing.B) {
				f := serve(newForge(b))
				f.Sh("git clone -q " + f.prefix + "app.git")
				againstBare(b, f.Machine, "git -C app push -q", "cd app; "+change)
			})
			b.Run(fmt.Sprintf("%s/fetch/%dMB", name, megabytes), func(b *testing.B) {
				f := serve(newForge(b))
				f.Sh("git clone -q " + f.prefix + "app.git")
				againstBare(b, f.Machine, "git -C app fetch -q", "cd "+f.Outside+"/app-draft; "+change+"; git push -q ../app.git main")
			})
		}
	}
}
