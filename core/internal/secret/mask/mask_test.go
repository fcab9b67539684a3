package mask

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const standIn = "Zq8-stand-in-9d2e7b41"

func knowing(dotenv string) *Masker {
	m := New("/home/ada")
	m.LearnText(".env", dotenv)
	return m
}

func TestTheSecretsOfAnEnvFile(t *testing.T) {
	for dotenv, want := range map[string]string{
		"A_KEY=bluehorse77 # mine\r\n":                   "A_KEY=§A_KEY] # mine\r\n",
		"export DB_PASSWORD='blue horse lamp'":           "export DB_PASSWORD='§DB_PASSWORD]'",
		`A_SECRET = "pa\"ss$w0rd"`:                       `A_SECRET = "§A_SECRET]"`,
		"# OLD_TOKEN=" + standIn:                         "# OLD_TOKEN=§OLD_TOKEN]",
		"DB=postgres://ada:" + standIn + "@db.invalid/x": "DB=postgres://ada:§DB]@db.invalid/x",
		"ACME=" + standIn:                                "ACME=§ACME]",
		"A_SECRET=\"first-1a2b3c\nsecond-4d5e6f\"\nB=1":  "A_SECRET=\"§A_SECRET]\n§A_SECRET]\"\nB=1",

		"DB_PASSWORD=postgres\nA_TOKEN=true\nB_SECRET=change-me-please\nC_KEY=your_api_key_here\nD_PASS=abc123": "",
		"DB=postgres://postgres:postgres@db.invalid:5432/app_1\nKEY_PATH=/etc/app/key1.pem\nA_TOKEN=${B_TOKEN}": "",
		"PROJECT_ID=" + standIn + "\nMAX_TOKENS=4096\nIMAGE=registry.invalid/app:1.2.3\nSORT_KEY=created_at":    "",
	} {
		if want = strings.ReplaceAll(want, "§", "[paddock: secret "); want == "" {
			want = dotenv
		}
		if got := knowing(dotenv).Text(dotenv); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestNoPieceIsLeftAtACut(t *testing.T) {
	m := knowing("A_TOKEN=" + standIn)
	for n := anchor; n <= len(standIn)-anchor; n++ {
		head, tail := standIn[:n], standIn[n:]
		for _, text := range []string{
			"a=" + head + "\n[…]\n" + tail + " b", "1\t" + head + "… [cut: the line has 9000 bytes]", "f:1:…" + tail + " b",
			"...[truncated, kept last 9 chars]\n" + tail + " b", "header\n\n" + head, "header\n\n" + tail + " b",
			"wrapped " + head + "\r\n" + tail + " b", "A_TOKEN={-x-}{+" + head + "+}{-y-}{+" + tail + "+}",
		} {
			if got := m.Text(text); strings.Contains(got, head) || strings.Contains(got, tail) {
				t.Errorf("%q is shown as %q", text, got)
			}
		}
	}
}

func TestAGuessAtACutLearnsNothing(t *testing.T) {
	m := New("")
	m.LearnVariables([]string{"A_TOKEN=" + standIn})
	if right, wrong := m.Text(standIn[:6]+"…"), m.Text(standIn[:5]+"X…"); right != wrong {
		t.Errorf("a right guess gives %q, and a wrong one %q", right, wrong)
	}
}

func TestAWordThatStartsASecretIsLeft(t *testing.T) {
	const text = "1\timage: postgres"
	if got := knowing("DB_PASSWORD=postgres-9d2e7b").Text(text); got != text {
		t.Error(got)
	}
}

func TestJSONStaysJSON(t *testing.T) {
	const value = `a"b\c<9d2e7b>`
	inner, _ := json.Marshal(value)
	reply, _ := json.Marshal(map[string]string{"stdout": "<" + value + "\n" + string(inner), "other": "é\n"})
	var got map[string]string
	if err := json.Unmarshal([]byte(knowing("A_TOKEN='"+value+"'").Text(string(reply))), &got); err != nil {
		t.Fatal(err)
	}
	if got["stdout"] != "<[paddock: secret A_TOKEN]\n\"[paddock: secret A_TOKEN]\"" || got["other"] != "é\n" {
		t.Errorf("got %q", got)
	}
}

func TestEitherEndOfAPrivateKeyIsEnough(t *testing.T) {
	line := strings.Repeat("Qm9x", 16)
	for _, prefix := range []string{"", "12\t", "+", "-", "a/key.pem:3:", "    "} {
		for _, lines := range [][]string{
			{"-----BEGIN RSA PRIVATE KEY-----", "Proc-Type: 4,ENCRYPTED", "", line, line},
			{line, line, "Qm9xQm==", "-----END OPENSSH PRIVATE KEY-----"},
		} {
			got := New("").Text(prefix + strings.Join(lines, "\n"+prefix))
			if strings.Contains(got, "Qm9") || strings.Count(got, prefix+"[paddock: secret private-key]") < 2 {
				t.Errorf("shown as %s", got)
			}
		}
	}
}

func put(t testing.TB, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestWhichEnvFilesAreRead(t *testing.T) {
	home := t.TempDir()
	files := map[string]bool{
		"app/.env": true, "app/src/.env.local": true, "app/api/v1/.envrc": true, "app/prod.env": true,
		"app/.env.example": false, "app/node_modules/a/.env": false, "other/.env": false,
	}
	for name := range files {
		put(t, filepath.Join(home, name), "A_TOKEN="+name+"-9d2e7b\n")
	}
	put(t, home+"/app/.git/HEAD", "")
	if err := syscall.Mkfifo(home+"/app/.env.pipe", 0o600); err != nil {
		t.Fatal(err)
	}
	m := New(home)
	m.LearnAround(home, home+"/app/src/main.go")
	for name, want := range files {
		if got := len(m.Find(name+"-9d2e7b")) > 0; got != want {
			t.Errorf("%s is read: %v", name, got)
		}
	}
	put(t, home+"/app/.env", "A_TOKEN=app/.env-1a2b3c\n")
	if m.LearnAround(home + "/app"); len(m.Find("app/.env-1a2b3c app/.env-9d2e7b")) != 2 {
		t.Error("the new value and the old are not both known")
	}
}

func TestEnvFilesInOtherEncodings(t *testing.T) {
	home := t.TempDir()
	put(t, home+"/.env", "# le mot de passe de la base de donn\xe9es\r\nA_PASSWORD=caf\xe9-9d2e7b\r\n")
	put(t, home+"/.env.local", "\xff\xfe"+strings.Join(strings.Split("A_TOKEN="+standIn, ""), "\x00")+"\x00")
	m := New(home)
	m.LearnAround(home)
	if got := m.Text("café-9d2e7b caf\uFFFD-9d2e7b " + standIn); strings.Contains(got, "9d2e7b") {
		t.Error(got)
	}
}

func FuzzText(f *testing.F) {
	f.Add("A_TOKEN=\"a\\\"b-9d2e7b\nc\"", `{"a": "a\"b-9d…", "b": "x{-a-}{+b+}"}`)
	f.Fuzz(func(t *testing.T, dotenv, text string) {
		m := knowing("A_TOKEN=" + standIn + "\n" + dotenv)
		if got := m.Text(text); json.Valid([]byte(text)) && text[0] == '{' && !json.Valid([]byte(got)) {
			t.Errorf("JSON is shown as %q", got)
		}
		if got := m.Text(text + " " + standIn); strings.HasSuffix(got, standIn) {
			t.Errorf("shown as %q", got)
		}
	})
}

// BenchmarkCall is what masking adds to a command in a project with 30 secrets and 100 folders.
func BenchmarkCall(b *testing.B) {
	home := b.TempDir()
	var dotenv strings.Builder
	for i := range 100 {
		put(b, fmt.Sprintf("%s/app/d%d/f", home, i), "")
		if i < 30 {
			fmt.Fprintf(&dotenv, "KEY_%d_TOKEN=%d%s\n", i, i, standIn)
		}
	}
	put(b, home+"/app/.env", dotenv.String())
	put(b, home+"/app/.git/HEAD", "")
	for name, output := range map[string]string{"echo": "hi\n", "30KB": strings.Repeat("ok  \texample.invalid/pkg/name\t0.018s\n", 800)} {
		b.Run(name, func(b *testing.B) {
			m := New(home)
			for b.Loop() {
				m.LearnAround(home + "/app/d1") // before the command, and after it
				m.LearnAround(home + "/app/d1")
				m.Text("exit 0 (0.0 s; fenced)\n\n" + output)
			}
		})
	}
}
