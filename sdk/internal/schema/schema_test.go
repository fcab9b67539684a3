package schema

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

type edit struct {
	Old string `json:"old" jsonschema:"o"`
	All bool   `json:"all,omitempty" jsonschema:"a"`
}

type shared struct {
	Mode string `json:"mode" jsonschema:"m" enum:"on,off" default:"on"`
}

type input struct {
	Path    string   `json:"path" jsonschema:"p" min:"1" max:"5"`
	Limit   int      `json:"limit" jsonschema:"l" default:"4" min:"1" max:"2000"`
	Wait    *float64 `json:"wait" jsonschema:"w" min:"0"`
	Big     int64    `json:"big,omitempty" jsonschema:"b"`
	Name    string   `json:"name,omitempty" jsonschema:"n" pattern:"^[a-z]+$"`
	Content string   `json:"content,omitempty" jsonschema:"c"`
	Edits   []edit   `json:"edits,omitempty" jsonschema:"e" max:"2"`
	shared
}

func mustInfer(t testing.TB) *Schema {
	t.Helper()
	s, err := For[input]()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCoerceReadsArgumentsAsModelsSendThem(t *testing.T) {
	s := mustInfer(t)
	for sent, want := range map[string]string{
		`{"path":"a"}`:                             `{"path":"a","limit":4,"mode":"on"}`,
		`"{\"path\":\"a\"}"`:                       `{"path":"a","limit":4,"mode":"on"}`,
		`{"limit":" 5","wait":null,"path":7}`:      `{"path":"7","limit":5,"mode":"on"}`,
		`{"path":"a","limit":5.0,"wait":"0.5"}`:    `{"path":"a","limit":5,"wait":0.5,"mode":"on"}`,
		`{"path":"ééééé","big":9007199254740993}`:  `{"path":"ééééé","limit":4,"big":9007199254740993,"mode":"on"}`,
		`{"path":"a","content":{"z":1,"a":[]}}`:    `{"path":"a","limit":4,"content":"{\n  \"z\": 1,\n  \"a\": []\n}\n","mode":"on"}`,
		`{"path":"a","edits":"[{\"old\":\"x\"}]"}`: `{"path":"a","limit":4,"edits":[{"old":"x"}],"mode":"on"}`,

		`{"path":"a","edits":[{"all":"False","old":"x"}]}`: `{"path":"a","limit":4,"edits":[{"old":"x","all":false}],"mode":"on"}`,
	} {
		if got, err := s.Coerce([]byte(sent)); err != nil || string(got) != want {
			t.Errorf("Coerce(%s) = %s, %v; want %s", sent, got, err, want)
		}
	}
}

func TestCoerceNamesTheArgumentAndWhatIsAccepted(t *testing.T) {
	s := mustInfer(t)
	for sent, want := range map[string]string{
		``:                                          "path is required",
		`[1]`:                                       "the arguments must be an object",
		`{"path":null}`:                             "path is required",
		`{"path":["a"]}`:                            "path must be a string",
		`{"path":"toolong"}`:                        "path must have 1 to 5 characters, not 7",
		`{"path":"a","lmt":1}`:                      `unknown argument "lmt"; accepted: path, limit,`,
		`{"path":"a","limit":"x"}`:                  `limit must be a whole number (1 to 2000), not "x"`,
		`{"path":"a","limit":2001}`:                 "(1 to 2000), not 2001",
		`{"path":"a","limit":1.5}`:                  "whole number",
		`{"path":"a","wait":"NaN"}`:                 "wait must be a number (at least 0)",
		`{"path":"a","mode":"x"}`:                   "mode must be one of on, off",
		`{"path":"a","name":"A"}`:                   "name must be text that matches",
		`{"path":"a","edits":[{}]}`:                 "edits[0].old is required",
		`{"path":"a","edits":[null]}`:               "edits[0] must be of type object",
		`{"path":"a","edits":[{},{},{}]}`:           "edits must have at most 2 items",
		`{"path":"a","edits":[{"old":"","all":1}]}`: "edits[0].all must be true or false",
	} {
		if _, err := s.Coerce([]byte(sent)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Coerce(%s) fails with %v; want %q", sent, err, want)
		}
	}
}

func TestCoerceWithSetsExtrasApart(t *testing.T) {
	own, extras, err := mustInfer(t).CoerceWith([]byte(`{"why":3,"path":"a"}`), []Property{{"why", &Schema{Type: String}}})
	if err != nil || strings.Contains(string(own), "why") || string(extras) != `{"why":"3"}` {
		t.Errorf("got %s, %s, %v", own, extras, err)
	}
}

func TestParseKeepsWhatWasInferred(t *testing.T) {
	first, _ := json.Marshal(mustInfer(t))
	parsed, err := Parse(first)
	if err != nil {
		t.Fatal(err)
	}
	if second, _ := json.Marshal(parsed); string(second) != string(first) {
		t.Errorf("got %s, want %s", second, first)
	}
}

func TestParseRefusesWhatClientsWould(t *testing.T) {
	for _, property := range []string{
		`{"type":["null","string"],"description":"d"}`,
		`{"$ref":"#/x","description":"d"}`,
		`{"anyOf":[{"type":"string"}],"description":"d"}`,
		`{"type":"string"}`,
		`{"type":"string","description":"d","pattern":"("}`,
		`{"type":"array","description":"d"}`,
		`{"type":"object","description":"d"}`,
		`{"type":"integer","description":"d","default":"x"}`,
		`null`,
	} {
		if _, err := Parse([]byte(`{"type":"object","additionalProperties":false,"properties":{"a":` + property + `}}`)); err == nil {
			t.Errorf("%s was accepted", property)
		}
	}
}

type cycle struct {
	Next *cycle `json:"next" jsonschema:"n"`
}

func TestForRefusesTypesWithNoPlainSchema(t *testing.T) {
	_, notStruct := For[string]()
	_, recursive := For[cycle]()
	_, mapped := For[struct {
		M map[string]int `jsonschema:"m"`
	}]()
	_, timed := For[struct {
		T time.Time `jsonschema:"t"`
	}]()
	for name, err := range map[string]error{"a string": notStruct, "a cycle": recursive, "a map": mapped, "a time": timed} {
		if err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

// Whatever Coerce accepts must decode into the Go type, and be its own fixed point.
func FuzzCoerce(f *testing.F) {
	f.Add(`{"path":"a","limit":"5","wait":1e3,"content":[1],"edits":"[{\"old\":1}]"}`)
	f.Add(`"\"\""`)
	s := mustInfer(f)
	f.Fuzz(func(t *testing.T, sent string) {
		once, err := s.Coerce([]byte(sent))
		if err != nil {
			return
		}
		if err := json.Unmarshal(once, new(input)); err != nil {
			t.Fatalf("%s does not decode: %v", once, err)
		}
		if twice, err := s.Coerce(once); err != nil || string(twice) != string(once) {
			t.Fatalf("%s became %s, %v", once, twice, err)
		}
	})
}

func TestJSONContentLosesNeedlessEscapes(t *testing.T) {
	const kept = `"\\u0026 \" \u0022 \n \u0000 \ud800"`
	if got := string(unescaped([]byte(`["\u0026\u0026 \u00e9\ud83d\ude00",` + kept + `]`))); got != `["&& é😀",`+kept+`]` {
		t.Errorf("got %s", got)
	}
}
