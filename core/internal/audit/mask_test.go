package audit

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/secret/mask"
)

func TestMaskHidesSecretsAndNothingElse(t *testing.T) {
	key := strings.Repeat("Ab1", 12)
	// In each case, the part between « and » must become ***.
	for _, c := range []string{
		"DEPLOY_TOKEN=«s3cret» make deploy",
		`export DB_PASSWORD="«two \" words»"; run`,
		"AWS_SECRET_ACCESS_KEY='«a/b+c $(d)»' aws s3 ls",
		"PGPASSWORD=«pa$s» STRIPE_KEY=«x» psql",
		"tool --api-key «abc» --password=«abc» --token '«a b»' next",
		`curl -H "Authorization: Bearer «abc.def»" -H 'X-Api-Key: «abc»' example.com`,
		`curl -H 'authorization: Basic «YTpi»' -H 'Cookie: «a=1; b=2»'`,
		`curl -s -u ada:«abc» "https://example.com/?access_token=«abc»&page=2"`,
		"git clone https://ada:«p@ss:word»@example.com/repo",
		"GITHUB_PAT=«abc» API_KEY2=«abc» LIB_PATH=lib make",
		`{"token": ["«abc»"]}`,
		"curl -d hi https://hooks.slack.com/services/«T0/B0/abc» -s",
		"redis://:«abc»@localhost:6379",
		`curl -d '{"user": "ada", "password": "«a b»", "clientSecret":"«c»"}'`,
		`curl -d "{\"api_key\": \"«abc»\"}"`,
		"password: «abc»\nuser: ada",
		`token = "«abc»"`,
		"openssl enc -pass pass:«abc» -in a",
		"mysql -u root -p«abc» db; sshpass -p «abc» true",
		"aws configure set aws_secret_access_key «abc»",
		"echo «ghp_" + key + "» «sk-ant-" + key + "» «AKIA" + strings.Repeat("A", 16) + "» «xoxb-" + key + "»",
		"«eyJ" + key + "." + key + "." + key + "»",
		"-----BEGIN RSA PRIVATE KEY-----\n«" + key + "»\n«Ab==»\n-----END RSA PRIVATE KEY-----",
		"redis-cli -h db -a «abc» ping; mongosh -u ada -p «abc»; zip -r -P «abc» a.zip a; 7z a -p«abc» a.7z",
		"htpasswd -bc users ada «abc»; keytool -storepass «abc»; ssh-keygen -N '«a b»'; tool --pass «abc»",
		"curl -su ada:«abc» -b '«id=1»' 'https://example.com/?a=1&sig=«abc»'; http -a ada:«abc» example.com",
		"echo '«abc»' | docker login -u ada --password-stdin; gh secret set A --body «abc»",
		"git config --global github.token «abc»; set -gx A_TOKEN «abc»; npm config set //r.invalid/:_password «abc»",
		`psql -c "ALTER USER ada PASSWORD '«abc»'"; mysql -e "CREATE USER ada IDENTIFIED BY '«abc»'"`,
		"echo '<password>«abc»</password>' «AGE-SECRET-KEY-1" + key + key + "» «dop_v1_" + key + "»",
		"java -DrepoPass=«abc»",

		// What runs must stay in sight.
		`A_TOKEN=$(fetch it) B_TOKEN="«x»$(fetch it)" C_TOKEN=«x»;rm x`,
		"A_TOKEN=`fetch it` B_TOKEN= make",
		"grep -r token src; cat secrets.md; run --max-tokens 5 max_tokens=5 --author=ada",
		"git clone git@example.com:a/b; curl http://localhost:80/a@b; mkdir -p keys; pip install task-list-of-many-things",
	} {
		text, want := strings.NewReplacer("«", "", "»", "").Replace(c), c
		for strings.Contains(want, "«") {
			want = want[:strings.Index(want, "«")] + masked + want[strings.Index(want, "»")+len("»"):]
		}
		if got := Mask(text); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func logged(args string) string {
	return string(encode(Open("", config.Audit{}, mask.New("")).redact(parseArgs(json.RawMessage(args)))))
}

func TestArgumentsAreRedacted(t *testing.T) {
	// PRIVATE must not reach the log, and what is wanted must.
	for args, want := range map[string]string{
		`{"content": "PRIVATE é"}`:                                   `{"content":{"chars":9,"sha256":"` + sum([]byte("PRIVATE é")) + `"}}`,
		`{"content": {"a": "PRIVATE"}, "stdin": null}`:               `"stdin":null`,
		`{"files": [{"path": "a", "Content": "PRIVATE"}]}`:           `"path":"a"`,
		`{"edits": "[{\"old_string\": \"PRIVATE\", \"n\": 1}]"}`:     `\"n\":1`,
		`{"edits": "[{\"new_string\": \"PRIVATE\""}`:                 `"chars"`,
		`"{\"patch\": \"PRIVATE\"}"`:                                 `sha256`,
		`{"contents": "PRIVATE", "edits": [{"oldText": "PRIVATE"}]}`: `"oldText":{"chars":7`,
		`{"operations": [{"op": "delete", "at": "PRIVATE"}]}`:        `"op":"delete"`,
		`{"op": "x", "text": "rm x"}`:                                `"text":"rm x"`,
		`{"content": "PRIVATE`:                                       `"chars"`,
		`{"a": {"apiKey": "PRIVATE", "confirm_token": "PRIVATE"}}`:   `"apiKey":"***"`,
		`{"args": ["--token", "PRIVATE", "-u", "a:PRIVATE", "-v"]}`:  `["--token","***","-u","a:***","-v"]`,
		`{"why": "uses A_TOKEN=PRIVATE", "key": "C-c"}`:              `"key":"C-c"`,
		`{"n": 12345678901234567890123, "s": "[ -f a ] && <b>"}`:     `{"n":12345678901234567890123,"s":"[ -f a ] && <b>"}`,
		`{"command": "[{\"content\": \"$(rm x)\"}]"}`:                `$(rm x)`,
		``: `{}`,
	} {
		if got := logged(args); strings.Contains(got, "PRIVATE") || !strings.Contains(got, want) {
			t.Errorf("%s is logged as %s, want %s", args, got, want)
		}
	}
}

func TestHugeArgumentsAreBounded(t *testing.T) {
	const n = 1 << 20
	command := strings.Repeat(" ", 100<<10) + "rm x"
	for name, value := range map[string]string{
		"string":  `"` + strings.Repeat("é", n) + `"`,
		"escapes": `"` + strings.Repeat(`\u0001`, n) + `"`,
		"list":    "[" + strings.Repeat("1,", n) + "1]",
		"strings": "[" + strings.Repeat(`"`+strings.Repeat("a", n/10)+`",`, 20) + "1]",
		"number":  strings.Repeat("1", n),
		"key":     `{"` + strings.Repeat("k", n) + `": 1}`,
		"depth":   strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
	} {
		got := logged(`{"a": ` + value + `, "command": "` + command + `"}`)
		if len(got) > 2*maxArgs || !strings.Contains(got, command) || strings.Contains(got, `\ufffd`) {
			t.Errorf("%s: %d bytes, with the command: %v", name, len(got), strings.Contains(got, command))
		}
	}
}

func TestDigestIgnoresOnlySpelling(t *testing.T) {
	of := func(args string) string { return digest(parseArgs(json.RawMessage(args))) }
	if of(`{"a": 1, "b": "\u0078"}`) != of(`{"b":"x","a":1}`) || of(``) != of(`{}`) || of(`null`) != of(`{}`) {
		t.Error("equal arguments differ")
	}
	if of(`{"a":9007199254740993}`) == of(`{"a":9007199254740992}`) || of(`{"a_token":"x"}`) == of(`{"a_token":"y"}`) {
		t.Error("different arguments are equal")
	}
}

func FuzzRedact(f *testing.F) {
	f.Add(`{"command": "A_TOKEN='x' curl -u a:b", "edits": "[{\"content\": 1}]"}`)
	f.Fuzz(func(t *testing.T, args string) {
		if got := logged(args); !json.Valid([]byte(got)) || strings.Contains(got, "\n") {
			t.Errorf("logged as %q", got)
		}
		if got := Mask("A_TOKEN=s3cretvalue " + args); strings.HasPrefix(got, "A_TOKEN=s3cret") {
			t.Errorf("masked as %q", got)
		}
	})
}
