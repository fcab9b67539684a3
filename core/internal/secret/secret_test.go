package secret

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"mvdan.cc/sh/v3/syntax"
)

const standIn = "stand-in-9d2e7b"

var (
	token   = "ghp_" + strings.Repeat("a1B2", 9)
	keyLine = strings.Repeat("Qm9x", 16)
)

func TestFileNames(t *testing.T) {
	for want, names := range map[bool]string{
		true: "credentials token auth.json secrets.db .bash_history fish_history server.key keys.txt oauth_creds.json Cookies" +
			" cookies.sqlite default_wallet wallets/main .git-credentials msal_token_cache.json accessTokens.json key4.db" +
			" api_key .vault-token id.p12 credentials.tfrc.json history.sqlite3 secrets/prod.yml .netrc .token",
		false: "tokenizer.json keybindings.json credentials.py token.h keys.toml special_tokens_map.json added_tokens.json" +
			" authors.txt git-credential-store history.zsh debug.keystore server.key.pub cacert.pem monkey .gitconfig 123 .",
	} {
		for name := range strings.FieldsSeq(names) {
			if File("/home/ada/.acme/"+name) != want {
				t.Errorf("File(%s) is not %v", name, want)
			}
		}
	}
}

// marked shows what Find finds between « and ».
func marked(file, text string) string {
	return Replace(text, Find(file, text), func(m Match) string { return "«" + text[m.Start:m.End] + "»" })
}

var samples = []string{
	"[default]\nsecret_key = «§»\nregion = eu\n",
	"password = «two words» # mine\r\nuser = ada\r\n",
	"repoPassword=«hunter2»\nsigning.password:«p;a&s»",
	"color: red\napi_key: «§»\nusers:\n  - token: '«abc»'\n    client-key-data: «§»\n",
	"token: >-\n  «§»\n",
	"- name: API_TOKEN\n  value: «§»\n",
	`{"auths":{"r":{"auth":"«§»"}},"refreshToken":"«a\"b»","tokens":["«§»", "«§»"]}`,
	`{"args": ["--api-key", "«§»", "TOKEN=«§»"], "inner": "{\"secret\":\"«§»\"}"}`,
	"<server><password>«§»</password><passphrase>\n <![CDATA[«a<b»]]></passphrase></server>",
	`<add key="ClearTextPassword" value="«§»" /><db password="«abc»"/><entry key="token">«§»</entry>`,
	"<key>APIToken</key>\n<string>«§»</string>",
	"export OPENAI_API_KEY=«§»\nSTRIPE_KEY=\"«§»\"; export GITHUB_TOKEN_WORK=«§»\n# OLD_TOKEN=«§»",
	"set -gx NPM_TOKEN «abc»\nsetenv DB_PASS «abc»\nSETUVAR --export A_TOKEN:«§»",
	"registry=https://r.invalid/\n//r.invalid/:_authToken=«§»\n_auth=«YWRhOmh1bnRlcjI=»",
	"machine r.invalid login ada password «abc»\nmachine s.invalid\n  password «abc»\n",
	"index-url = https://ada:«p@ss»@r.invalid/simple\nurl = https://r.invalid/?token=«§»&a=1",
	"header = \"Authorization: Bearer «§»\"\nextraheader = AUTHORIZATION: basic «§»\nuse bearer «§»",
	"token:\n  «§»\npassword = «#9d2e7b41c»\n{:password \"«§»\"}\ndefine('DB_PASSWORD', '«§»');\n<a:password type=\"x\">«abc»</a:password>",
	"user = \"«ada:§»\"\nBUNDLE_GEMS__INVALID: \"«ada:§»\"\nuser: 1000:1000\nuser = 9d2e7b41c0\nauth:\n  kind: a1b2c3d4e5",
	"extraHeader = Authorization: \\\n\tBasic «§»\nexport NPM_TOKEN=\\\n«§»",
	"Server=db;Password=«abc»;User=ada",
	"bot = «" + token + "»",
	"-----BEGIN EC PRIVATE KEY-----\n«" + keyLine + "»\n«Ab==»\n-----END EC PRIVATE KEY-----\n",
	`{"private_key": "-----BEGIN PRIVATE KEY-----\n«` + keyLine + `»\n«Ab==»\n-----END PRIVATE KEY-----\n"}`,

	"#define sk_X509V3_EXT_METHOD_deep_copy(a) hf_hub_download npm_config_registry task-sk-a-long-name-of-a-class",
	"max_tokens = 4096\nmax_token = 4096\nuse_token = true\npassword =\nuser = ada\ntoken = \"\"",
	"token = $(pass x)\npassword = ${VAR}\nexport A_TOKEN=$B_TOKEN C_TOKEN=`pass x` D_TOKEN=\"$(cat a)\"\nsecret: !vault a",
	"token_file = a1b2c3d4e5f6\nprivate_key = ~/.ssh/id\nsecret = /run/secrets/a\napi_key = \"OPENAI_API_KEY\"",
	"[credential]\n\thelper = store\n[credential \"https://r.invalid\"]\n[user]\n\tsigningKey = 3AA5C34371567BD2\ncredential.helper=cache",
	`{"key": "ctrl+shift+f12", "auth": "oauth2", "token": {"a": 1}, "token_url": "https://r.invalid/a:b@c"}`,
	"# Put your token here. The password: see the manual\npass show mail\nPasswordAuthentication no\nbindkey '^R' search",
	"token = os.getenv(\"A\")\npassword = env['A']\nif token == other\nurl = https://ada:${PASS}@r.invalid git@r.invalid:a/b",
	"-----BEGIN CERTIFICATE-----\n" + keyLine + "\n-----END CERTIFICATE-----\nsk-ecdsa-sha2-nistp256-cert-v01@openssh.com",
}

func TestFindsSecretsAndNothingElse(t *testing.T) {
	for _, want := range samples {
		want = strings.ReplaceAll(want, "§", standIn)
		text := strings.NewReplacer("«", "", "»", "").Replace(want)
		if got := marked("", text); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
		redacted, had := Redact("", []byte(text))
		if _, has := Redact("", redacted); has || had != (text != want) || had != HasPlaceholder(string(redacted)) {
			t.Errorf("redacted as %s", redacted)
		}
	}
}

func TestInCodeOnlyAQuotedValueIsALiteral(t *testing.T) {
	const want = "token = other\nkind = { token = 'comment' }\napi_key = '«" + standIn + "»'\n"
	if got := marked("init.lua", strings.NewReplacer("«", "", "»", "").Replace(want)); got != want {
		t.Error(got)
	}
}

func TestARedactedFileStillParses(t *testing.T) {
	for text, parse := range map[string]func(string) error{
		`{"token": "§", "password": 12345678, "a": "X_TOKEN=§ run", "b": "¶ x"}`: func(s string) error { return json.Unmarshal([]byte(s), new(any)) },
		"token = '§'\n[a]\npassword = \"\"\"§\"\"\"\n":                           func(s string) error { return toml.Unmarshal([]byte(s), new(any)) },
		`<a token="§"><password>§</password></a>`:                                func(s string) error { return xml.Unmarshal([]byte(s), new(any)) },
		"https://ada:§@r.invalid/?token=§":                                       func(s string) error { _, err := url.Parse(s); return err },
		"A_TOKEN=§\nB=¶\nC=x://a:§@b\n": func(s string) error {
			file, err := syntax.NewParser().Parse(strings.NewReader(s), "")
			for _, statement := range file.Stmts {
				if len(statement.Cmd.(*syntax.CallExpr).Args) > 0 {
					t.Errorf("%s runs a command", s)
				}
			}
			return err
		},
	} {
		redacted, _ := Redact("", []byte(strings.NewReplacer("§", standIn, "¶", token).Replace(text)))
		if got := string(redacted); parse(got) != nil || strings.Contains(got, standIn) || strings.Contains(got, token) {
			t.Errorf("%s: %v", got, parse(got))
		}
	}
}

func TestVariables(t *testing.T) {
	for want, entries := range map[bool][]string{
		true: {
			"DATABASE_URL=postgres://ada:abc@db.invalid/x", "CI_BOT=" + token, "PGPASSWORD=abc", "MYSQL_PWD=abc", "TOKEN=abc",
			"GH_PAT=" + standIn, "JAVA_OPTS=-Xmx1g -Ddb.password=abc", "A=" + Placeholder("A"),
		},
		false: {
			"KEYMAP=us", "USER=a1b2c3d4e5", "DBUS_SESSION_BUS_ADDRESS=unix:path=/run/bus,guid=a1b2c3d4e5", "DESKTOP_SESSION=gnome",
			"SSH_KEY_PATH=/home/ada/key", "DOCS_URL=https://example.invalid/a:b", "PWD=/a1/b", "PWD=/", "MAX_TOKENS=4096",
			"TOKENIZERS_PARALLELISM=false", "GIT_CONFIG_KEY_0=credential.helper", "SSH_ASKPASS=ask", "XAUTHORITY=/run/a.X1B2C3",
			"GOOGLE_APPLICATION_CREDENTIALS=/home/ada/a1b2c3d4e5.json", "PATH=/opt/pass:/opt/token:/nix/store/a1b2c3d4e5/bin",
		},
	} {
		for _, entry := range entries {
			if name, value, _ := strings.Cut(entry, "="); Variable(name, value) != want {
				t.Errorf("Variable(%s) is not %v", entry, want)
			}
		}
	}
}

func FuzzRedact(f *testing.F) {
	for _, sample := range samples {
		f.Add(strings.NewReplacer("«", "", "»", "", "§", standIn).Replace(sample))
	}
	f.Fuzz(func(t *testing.T, text string) {
		File(text)
		redacted, _ := Redact("", []byte(text+"\n"+token))
		if got := string(redacted); strings.HasSuffix(got, token) || strings.Count(got, "\n") != strings.Count(text, "\n")+1 {
			t.Errorf("redacted as %q", got)
		}
	})
}

func BenchmarkRedact(b *testing.B) {
	text := []byte(strings.Repeat("export PATH=\"$HOME/.local/share/acme/bin:$PATH\" # where the tools are\nalias ll='ls -l'\n", 50))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Redact(".bashrc", text)
	}
}
