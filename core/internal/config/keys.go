package config

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"github.com/paddock-mcp/paddock"
)

// thirdParty stands for the name of any third party's plugin in [validKeys].
const thirdParty = "*"

// validKeys knows every key and its type: those of the default file, and those
// that have no default. The TOML library cannot be left to find the wrong ones,
// as it ignores the case of keys and words its errors for programmers.
var validKeys = sync.OnceValue(func() *toml.MetaData {
	text := strings.Replace(paddock.DefaultConfig, "# outside_sandbox", "outside_sandbox", 1) + `
		[plugins]
		"*" = {enabled = true, path = "", sha256 = "", access = "", network = false, commands = false, settings = {}}`
	meta, err := toml.Decode(text, new(struct{}))
	if err != nil {
		panic(err)
	}
	return &meta
})

// keysIn lists the valid keys of a table.
func keysIn(table ...string) (names []string) {
	for _, key := range validKeys().Keys() {
		if len(key) == len(table)+1 && slices.Equal(key[:len(table)], table) {
			names = append(names, key[len(table)])
		}
	}
	return names
}

// pluginTable gives the key under which [validKeys] has a plugin's table.
func pluginTable(name string) []string {
	if !IsBuiltin(name) {
		name = thirdParty
	}
	return []string{"plugins", name}
}

// checkKeys returns the first key that is unknown, or has a value of the wrong type.
func checkKeys(meta toml.MetaData) *Error {
	for _, key := range meta.Keys() {
		valid := slices.Clone(key)
		if len(key) > 1 && key[0] == "plugins" {
			copy(valid, pluginTable(key[1]))
		}
		for depth := 1; depth <= len(key); depth++ {
			// A table that only a dotted key names has no type.
			want, got := validKeys().Type(valid[:depth]...), cmp.Or(meta.Type(key[:depth]...), "Hash")
			if want == "" {
				return unknownKey(key[:depth], keysIn(valid[:depth-1]...))
			} else if got != want {
				return wrongType(key[:depth], got, want)
			} else if key[depth-1] == "settings" {
				break // what is in it is the plugin's affair
			}
		}
	}
	return nil
}

// unknownKey suggests the nearest valid key, or the right table for a key that is in the wrong one.
func unknownKey(key toml.Key, valid []string) *Error {
	table, name := key[:len(key)-1], key[len(key)-1]
	err := problem("unknown key").at(strings.Join(key, "."))
	best, edits := nearest(name, valid)
	for _, other := range validKeys().Keys() {
		switch {
		case edits <= 1 || other[len(other)-1] != name:
		case len(other) == 1:
			return err.fix("%s belongs at the top of the file, before the first [table]", name)
		case len(other) == 2:
			return err.fix("%s belongs under [%s]", name, other[0])
		}
	}
	return err.fix("did you mean %s? The keys here are %s", append(slices.Clip(table), best), strings.Join(valid, ", "))
}

// wrongType takes the TOML library's names for types.
func wrongType(key toml.Key, got, want string) *Error {
	is := map[string]string{
		"String": "a string", "Bool": "true or false", "Integer": "a whole number", "Float": "a decimal number",
		"Array": "a list", "ArrayHash": "a list", "Hash": "a table", "Datetime": "a date",
	}
	how := map[string]string{
		"String": `in "quotes"`, "Array": `as in ["one", "two"]`, "Hash": "with [" + key.String() + "] on a line of its own",
	}
	return problem("%s is the wrong type", is[got]).
		fix("write %s, %s", is[want], cmp.Or(how[want], "without quotes")).at(strings.Join(key, "."))
}
