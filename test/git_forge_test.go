package test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

// password is the scratch user's on a forge.
const password = "stand-in-for-a-password-40c2"

// A forge is a git host on loopback, with real git behind it. Its repositories lie outside
// the fence, and it has one to begin with: app.git.
type forge struct {
	*rig.Machine
	t testing.TB
	// prefix leads a repository's name.
	prefix string
	web    *httptest.Server

	mu      sync.Mutex
	objects map[string][]byte // Git LFS's
}

func newForge(t testing.TB) *forge {
	f := &forge{Machine: rig.New(t), t: t, objects: map[string][]byte{}}
	f.publish("app", map[string]string{"a.txt": "a\n"})
	return f
}

// publish makes a bare repository, with one commit on main.
func (f *forge) publish(name string, files map[string]string) {
	draft := f.Outside + "/" + name + "-draft"
	for file, text := range files {
		f.Put(draft+"/"+file, text)
	}
	f.Sh("cd " + draft + "; git init -q; git add -f .; git commit -qm first; git clone -q --bare . ../" + name + ".git")
}

// has fails the test unless a branch of app.git has commits with these subjects, newest first.
func (f *forge) has(branch, subjects string) {
	f.t.Helper()
	if got := strings.Join(strings.Fields(f.Sh("git -C "+f.Outside+"/app.git log --format=%s "+branch+" -- || true")), " "); got != subjects {
		f.t.Fatalf("the remote's %s has %q, want %q", branch, got, subjects)
	}
}

func (f *forge) configure(text string) { f.Put(".gitconfig", f.Get(".gitconfig")+text) }

// overHTTPS serves with a certificate of its own, and wants the password in the user's store.
func (f *forge) overHTTPS() *forge {
	f.web = httptest.NewTLSServer(f)
	f.t.Cleanup(f.web.Close)
	f.prefix = f.web.URL + "/"
	authority := f.Put(f.Outside+"/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.web.Certificate().Raw})))
	f.Put(".git-credentials", "https://ada:"+password+"@"+f.web.Listener.Addr().String()+"\n")
	f.configure("[credential]\nhelper = store\n[http]\nsslCAInfo = " + authority + "\n")
	return f
}

func (f *forge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if _, given, _ := r.BasicAuth(); given != password {
		w.Header().Set("WWW-Authenticate", `Basic realm="forge"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch name := r.URL.Path; {
	case strings.HasPrefix(name, "/old.git/"):
		http.Redirect(w, r, strings.Replace(r.URL.RequestURI(), "old", "app", 1), http.StatusMovedPermanently)
	case strings.HasPrefix(name, "/api/"):
		fmt.Fprint(w, "the account's private data")
	case strings.HasSuffix(name, "/objects/batch"):
		f.serveBatch(w, r, body)
	case strings.HasPrefix(name, "/store/") && r.Method == http.MethodPut:
		f.objects[path.Base(name)] = body
	case strings.HasPrefix(name, "/store/"):
		_, _ = w.Write(f.objects[path.Base(name)])
	case strings.Contains(name, "/locks"):
		http.NotFound(w, r)
	default:
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(strings.NewReader(string(body))), int64(len(body)), nil
		(&cgi.Handler{Path: rig.NeedProgram(f.t, "git"), Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{
			"GIT_PROJECT_ROOT=" + f.Outside, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ada", "HOME=" + f.Outside,
		}}).ServeHTTP(w, r)
	}
}

// serveBatch puts the user's own password in each action, as some real hosts do.
func (f *forge) serveBatch(w http.ResponseWriter, r *http.Request, body []byte) {
	type action struct {
		Href   string            `json:"href"`
		Header map[string]string `json:"header"`
	}
	var batch struct {
		Operation string `json:"operation"`
		Objects   []struct {
			OID     string            `json:"oid"`
			Size    int64             `json:"size"`
			Actions map[string]action `json:"actions"`
		} `json:"objects"`
	}
	_ = json.Unmarshal(body, &batch)
	for i, object := range batch.Objects {
		batch.Objects[i].Actions = map[string]action{
			batch.Operation: {f.web.URL + "/store/" + object.OID, map[string]string{"Authorization": r.Header.Get("Authorization")}},
		}
	}
	w.Header().Set("Content-Type", "application/vnd.git-lfs+json")
	_ = json.NewEncoder(w).Encode(batch)
}

// overSSH serves with a real sshd, which the user knows by an alias. Their key has a
// passphrase, and is in an agent.
func (f *forge) overSSH() *forge {
	sshd := "/usr/sbin/sshd"
	rig.NeedProgram(f.t, sshd)
	rig.NeedProgram(f.t, "ssh-agent")
	if os.Geteuid() == 0 { // sshd then wants this empty folder, which only its service makes
		_ = os.MkdirAll("/run/sshd", 0o755)
	}
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	rig.Must(f.t, err)
	f.t.Cleanup(func() { _ = listener.Close() })
	port := listener.Addr().(*net.TCPAddr).Port

	f.Sh(fmt.Sprintf(`ssh-keygen -qt ed25519 -N '' -f %[1]s/host; ssh-keygen -qt ed25519 -N '' -f .ssh/id_forge
		echo "[127.0.0.1]:%[2]d $(cat %[1]s/host.pub)" > .ssh/known_hosts`, f.Outside, port))
	f.startAgent(".ssh/id_forge")
	f.Put(".ssh/config", fmt.Sprintf("Host forge\nHostName 127.0.0.1\nPort %d\nHost *\nIdentityFile %s\nUserKnownHostsFile %s\n",
		port, f.Path(".ssh/id_forge"), f.Path(".ssh/known_hosts")))
	f.configure("[core]\nsshCommand = ssh -F ~/.ssh/config\n") // ssh does not go by $HOME
	config := f.Put(f.Outside+"/sshd_config", fmt.Sprintf("HostKey %[1]s/host\nAuthorizedKeysFile %[2]s\nStrictModes no\nUsePAM no\n"+
		"PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\nKexAlgorithms curve25519-sha256\n"+
		"AcceptEnv GIT_PROTOCOL\nSetEnv HOME=%[1]s PATH=%[1]s/bin:/usr/bin:/bin\n", f.Outside, f.Path(".ssh/id_forge.pub")))
	go func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				if file, err := conn.File(); err == nil {
					defer file.Close()
					cmd := exec.Command(sshd, "-i", "-e", "-f", config)
					cmd.Stdin, cmd.Stdout = file, file
					_ = cmd.Run() // the client reports what matters
				}
			}()
		}
	}()
	f.prefix = "forge:" + f.Outside + "/"
	return f
}

// startAgent gives a key to a new agent, and then locks its file with a passphrase.
func (f *forge) startAgent(key string) {
	f.Env["SSH_AUTH_SOCK"] = f.Outside + "/agent"
	agent := f.Command(f.t.Context(), "ssh-agent", "-D", "-a", f.Env["SSH_AUTH_SOCK"])
	rig.Must(f.t, agent.Start())
	f.t.Cleanup(func() { _ = agent.Wait() })
	rig.Eventually(f.t, "the agent", func() bool { return f.Command(f.t.Context(), "ssh-add", key).Run() == nil })
	f.Sh("ssh-keygen -qp -a 1 -N passphrase -f " + key)
}

func overEachTransport(t *testing.T, test func(*testing.T, *forge)) {
	t.Parallel()
	for name, serve := range map[string]func(*forge) *forge{"ssh": (*forge).overSSH, "https": (*forge).overHTTPS} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, serve(newForge(t)))
		})
	}
}

// commit is a command that changes a.txt, and commits that.
func commit(subject string) string {
	return "echo " + subject + " >> a.txt && git commit -qam " + subject
}

var inApp = rig.Args{"cwd": "~/app"}

// quietly fails the test unless a command succeeds with nothing refused and nobody asked.
func quietly(s *rig.Server, command string, more ...rig.Args) rig.Reply {
	return s.Run(command, more...).Exits(0).Lacks("blocked", "paddock approve", "paddock: trying")
}
