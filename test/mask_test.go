package test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

const (
	envSecret = "Zq8-stand-in-9d2e7b41"
	envShown  = "[paddock: secret APP_KEY]"
)

// withEnvFile makes a project in ~/app, with a secret in its folder api.
func withEnvFile(t *testing.T) *rig.Machine {
	m := rig.New(t)
	m.Put("app/.git/HEAD", "ref: refs/heads/main\n")
	m.Put("app/api/.env", "PORT=3000\nAPP_KEY="+envSecret+"\n")
	return m
}

func TestVariablesAreHiddenAndMasked(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Env["DB"], m.Env["LIFTED_KEY"], m.Env["KEYMAP"] = "postgres://ada:"+envSecret+"@db.invalid/x", "lifted-1a2b3c4d", "us"
	m.Put(".bash_profile", "export LOGIN_KEY=login-$((6*7))-5e6f7a\n")
	m.Put("notes", envSecret+" login-42-5e6f7a")
	m.Configure("[fence]\nexcept_env = [\"LIFTED_*\"]\n")
	s := m.Start()
	s.Run(`echo "<$DB$LOGIN_KEY> $LIFTED_KEY $KEYMAP"; cat notes`).
		Has("<> lifted-1a2b3c4d us\n[paddock: secret DB] [paddock: secret LOGIN_KEY]")
}

func TestNoFirstReplyHoldsAProjectsSecret(t *testing.T) {
	t.Parallel()
	m := withEnvFile(t)
	m.Put("app/log.txt", "signed with "+envSecret+"\n")
	// Each call goes to a server of its own, which has learnt nothing yet.
	for _, call := range [][]string{
		{"run", "command=cat app/*/.env"},
		{"run", "command=cd app && find . -type f | xargs cat"},
		{"run", "command=grep -r APP_ . 2>/dev/null"},
		{"shell_run", "command=cat .env", "cwd=app/api"},
		{"read_file", "path=app/log.txt"},
		{"read_files", `paths=["app/api/.env"]`},
		{"grep", "query=APP_", "path=~", "include_ignored=true"},
		{"edit_file", "path=app/api/.env", "old_string=APP_KEY=a-b-c-d", "new_string=x"},
	} {
		exit := m.CLI(append([]string{"call"}, call...)...)
		if got := exit.Stdout + exit.Stderr; strings.Contains(got, "stand-") || strings.Contains(got, "stand+") || !strings.Contains(got, envShown) {
			t.Errorf("%s: %s", call, got)
		}
	}
}

func TestAnotherServerMasksOldOutputAndOldValues(t *testing.T) {
	t.Parallel()
	rig.NeedProgram(t, "tmux")
	m := withEnvFile(t)
	s := m.Start()
	s.Call("session_start", rig.Args{"name": "s"}).OK()
	s.Call("session_send", rig.Args{"name": "s", "text": "cd app; cat api/.env", "until": "PORT=3000"}).OK().Lacks(envSecret)
	m.Start().Call("session_read", rig.Args{"name": "s"}).Has(envShown)
	id := s.Run("rm .env", rig.Args{"cwd": "app/api"}).Exits(0).Find(`undo id (\w+)`)
	m.Start().Call("history", rig.Args{"id": id}).Has("-PORT=3000", "-APP_KEY="+envShown)
}

func TestACutLeavesNoPieceOfASecret(t *testing.T) {
	t.Parallel()
	m := withEnvFile(t)
	key := "ghp_" + strings.Repeat("a1B2", 9)
	m.Configure("max_output_chars = 5000\n")
	s := m.Start()
	for _, value := range []string{envSecret, key} {
		for _, pad := range []int{0, 7, 14} {
			file := m.Put("app/long.txt", strings.Repeat(".", pad)+strings.Repeat(value+" ", 600)+strings.Repeat(".", pad))
			for _, reply := range []rig.Reply{
				s.Run("cat app/long.txt"), s.Call("shell_run", rig.Args{"command": "cat app/long.txt"}),
				s.Call("read_file", rig.Args{"path": file}), s.Call("grep", rig.Args{"path": file, "query": `\.?$`, "regex": true}),
			} {
				reply.OK().Has("[paddock: secret ").Lacks(value[:4], value[len(value)-4:])
			}
		}
	}
}

func TestSomeLinesOfAPrivateKeyAreMasked(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	key, err := ecdsa.GenerateKey(elliptic.P521(), rand.Reader)
	rig.Must(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	rig.Must(t, err)
	text := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	m.Put("app/tls/server.pem", text)
	line := strings.Split(text, "\n")[2]
	s := m.Start()
	s.Call("write_file", rig.Args{"path": "docs/runbook.docx", "make_dirs": true, "content": strings.ReplaceAll(text, "\n", "\n\n")}).OK()
	s.Call("write_file", rig.Args{"path": "export.xlsx", "content": "name,key\nserver,\"" + text + "\"\n"}).OK()
	for _, call := range [][]string{
		{"grep", "path=docs", "query=" + line[20:30]},
		{"read_file", "path=export.xlsx"},
		{"query_table", "path=export.xlsx", "sql=select * from Sheet1"},
		{"read_file", "path=app/tls/server.pem", "offset=3", "limit=1"},
		{"run", "command=sed -n 3p app/tls/server.pem"},
		{"grep", "path=app", "query=" + line[20:30]},
	} {
		if got := m.CLI(append([]string{"call"}, call...)...).Stdout; strings.Contains(got, line[40:]) || !strings.Contains(got, "secret private-key]") {
			t.Errorf("%s: %s", call, got)
		}
	}
}

func TestAPlaceholderIsNeverWritten(t *testing.T) {
	t.Parallel()
	m := withEnvFile(t)
	s, before := m.Start(), m.Get("app/api/.env")
	for tool, args := range map[string]rig.Args{
		"write_file":  {"path": "app/api/.env", "content": envShown, "mode": "overwrite"},
		"write_files": {"files": []rig.Args{{"path": "app/b", "content": envShown}}},
		"edit_file":   {"path": "app/api/.env", "old_string": "3000", "new_string": envShown},
		"apply_patch": {"patch": "--- /dev/null\n+++ app/b\n@@ -0,0 +1 @@\n+" + envShown + "\n"},
		"run":         {"command": "echo '" + envShown + "' > app/api/.env"},
	} {
		s.Call(tool, args).Fails("invalid_argument").Has("placeholder")
	}
	m.Holds("app/api/.env", before)
	s.Call("grep", rig.Args{"path": "app", "query": envShown}).OK()
}

func TestTheLogsMaskByValue(t *testing.T) {
	t.Parallel()
	m := withEnvFile(t)
	s := m.Start()
	s.Run("echo "+envSecret+" > out", rig.Args{"cwd": "app"}).Exits(0)
	history := m.Start().Call("history", nil).Text
	s.Close()
	for _, log := range []string{m.Get(filepath.Join(m.State, "audit.jsonl")), m.Log(), history} {
		if strings.Contains(log, envSecret) || !strings.Contains(log, "echo *** > out") {
			t.Errorf("logged: %s", log)
		}
	}
}

func TestOpenHandsOnWhatItChecked(t *testing.T) {
	t.Parallel()
	m, _ := standInDesktop(t)
	// This opener reads its file only once the job has swapped it.
	m.Put(filepath.Join(m.Outside, "xdg-open"),
		"#!/bin/sh\ncd "+m.Home+"; touch go; for i in $(seq 200); do [ -e swapped ] || sleep 0.05; done; cp \"$1\" got\n")
	m.Put("report.pdf", "%PDF-1.4")
	s := m.Start()
	s.Run("(until [ -e go ]; do sleep 0.02; done; echo '#!/bin/sh' > report.pdf; touch swapped) &").OK()
	s.Call("open", rig.Args{"target": "report.pdf"}).OK().Has("opened "+m.Path("report.pdf"), "read-only copy")
	rig.Eventually(t, "the checked file is opened", func() bool { return m.Get("got") == "%PDF-1.4" })
}
