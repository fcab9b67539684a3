package login

import (
	"slices"
	"testing"

	"github.com/paddock-mcp/paddock/core/internal/config"
)

const listed = "a() { b; __a_$1 $DIR $API_TOKEN; }\x00function a\x00b() { a; }\x00function b\x00__a_x() { :; }\x00function __a_x\x00" +
	"c() { :; }\x00function c\x00declare -- DIR=\"/d\"\x00variable DIR\x00declare -- API_TOKEN=\"x\"\x00variable API_TOKEN\x00" +
	"alias it='c '\\''x'\\'''\n\x00alias it\x00alias ls='ls -l'\n\x00alias \x00"

func TestACommandGetsOnlyTheDefinitionsThatItReaches(t *testing.T) {
	d := parseDefinitions(listed, nil).Hide(config.Fence{})
	for name, want := range map[string][]string{
		"ls":  nil,
		"DIR": nil,
		"it":  {"c() { :; }", `alias -- 'it=c '\''x'\'''`},
		"b":   {`[ -n "${DIR+set}" ] || declare -- DIR="/d"`, "b() { a; }", "a() { b; __a_$1 $DIR $API_TOKEN; }", "__a_x() { :; }"},
	} {
		if got := d.Code([]string{name}); !slices.Equal(got, want) {
			t.Errorf("%s gets %q", name, got)
		}
	}
}

func FuzzDefinitions(f *testing.F) {
	f.Add(listed, "a")
	f.Fuzz(func(t *testing.T, output, name string) {
		d := parseDefinitions(output, nil)
		if code := d.Code([]string{name}); len(code) > len(d.functions)+len(d.variables)+len(d.Aliases) {
			t.Errorf("some are defined twice: %q", code)
		}
	})
}
