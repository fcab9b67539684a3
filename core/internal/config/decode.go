package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// table is a parsed TOML table. It is matched to the structs here and not by the TOML library,
// which ignores the case of keys and words its errors for programmers.
type table = map[string]any

// decode lays the TOML text over c.
func (c *Config) decode(text string) *Error {
	var root table
	if _, err := toml.Decode(text, &root); err != nil {
		return syntaxError(text, err)
	}
	// A newer format has keys that are unknown here, so its version is the error to report.
	if v, ok := root["version"].(int64); ok && v > Version {
		return problem("format %d is newer than this Paddock reads (%d)", v, Version).fix("update Paddock").at("version")
	}
	return decodeTable(root, reflect.ValueOf(c).Elem(), "")
}

func syntaxError(text string, err error) *Error {
	parse, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return problem("%v", err)
	}
	e := problem("not valid TOML: %s", parse.Message).at(parse.LastKey)
	e.Line = parse.Position.Line
	var line string
	if lines := strings.Split(text, "\n"); 0 < e.Line && e.Line <= len(lines) {
		line = lines[e.Line-1]
	}
	switch {
	case strings.ContainsAny(line, "“”‘’"):
		return e.fix(`replace the curly quotes with straight ones (")`)
	case strings.ContainsAny(line, "\u00a0\u202f"):
		return e.fix("replace the non-breaking space, which text copied from a web page often has, with a plain one")
	case strings.Contains(parse.Message, "escape"):
		return e.fix("put text that has backslashes in 'single quotes'")
	case strings.Contains(parse.Message, "already") && strings.HasPrefix(strings.TrimSpace(line), "["):
		return e.fix("move these keys under the heading that is there already, and delete this one")
	case strings.Contains(parse.Message, "already"):
		return e.fix("keep only one of them")
	case strings.HasPrefix(text, "{"):
		return e.fix("save the file as plain text in TOML; `paddock install --import FILE` converts a JSON config")
	}
	return e.fix(`write key = "text", a number, true, false or ["a", "list"]`)
}

func decodeTable(from table, to reflect.Value, prefix string) *Error {
	keys := keysOf(to.Type())
	for _, key := range slices.Sorted(maps.Keys(from)) {
		index, ok := keys[key]
		if !ok {
			return unknownKey(prefix, key, slices.Sorted(maps.Keys(keys)))
		}
		if err := decodeValue(from[key], to.Field(index), prefix+key); err != nil {
			return err
		}
	}
	return nil
}

// keysOf maps a struct's keys to the indexes of their fields.
func keysOf(t reflect.Type) map[string]int {
	keys := map[string]int{}
	for field := range t.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			keys[key] = field.Index[0]
		}
	}
	return keys
}

func decodeValue(from any, to reflect.Value, key string) *Error {
	switch kind := to.Kind(); value := from.(type) {
	case string:
		if kind == reflect.String {
			to.SetString(value)
			return nil
		}
	case bool:
		if kind == reflect.Bool {
			to.SetBool(value)
			return nil
		}
	case int64:
		if kind == reflect.Int {
			to.SetInt(value)
			return nil
		}
	case []any:
		if kind == reflect.Slice {
			return decodeList(value, to, key)
		}
	case table:
		if kind == reflect.Struct {
			return decodeTable(value, to, key+".")
		}
		if plugins, ok := to.Interface().(map[string]Plugin); ok {
			return decodePlugins(value, plugins)
		}
	}
	return wrongType(from, to.Kind(), key)
}

func decodeList(from []any, to reflect.Value, key string) *Error {
	to.Set(reflect.MakeSlice(to.Type(), len(from), len(from)))
	for i, item := range from {
		if err := decodeValue(item, to.Index(i), key); err != nil {
			return err
		}
	}
	return nil
}

func decodePlugins(from table, plugins map[string]Plugin) *Error {
	for _, name := range slices.Sorted(maps.Keys(from)) {
		plugin, ok := plugins[name]
		if !ok {
			plugin = Plugin{Enabled: true, Access: AccessNone}
		}
		values, ok := from[name].(table)
		if !ok {
			return wrongType(from[name], reflect.Struct, "plugins."+name)
		}
		if err := plugin.decode(name, values); err != nil {
			return err
		}
		plugins[name] = plugin
	}
	return nil
}

func (p *Plugin) decode(name string, values table) *Error {
	prefix, keys := "plugins."+name+".", pluginKeys(name)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(keys, key) {
			return unknownKey(prefix, key, keys)
		}
	}
	if settings, ok := values["settings"]; ok {
		if _, ok := settings.(table); !ok {
			return wrongType(settings, reflect.Struct, prefix+"settings")
		}
		var err error
		if p.Settings, err = json.Marshal(settings); err != nil {
			return problem("a plugin cannot be given this value (%v)", err).at(prefix + "settings")
		}
		delete(values, "settings")
	}
	return decodeTable(values, reflect.ValueOf(p).Elem(), prefix)
}

func pluginKeys(name string) []string {
	switch {
	case name == "shell":
		return []string{"enabled", "tmux", "tmux_socket"}
	case IsBuiltin(name):
		return []string{"enabled"}
	}
	return []string{"enabled", "path", "sha256", "access", "network", "settings"}
}

// unknownKey suggests the nearest valid key, or the right table for a key that is in the wrong one.
func unknownKey(prefix, key string, valid []string) *Error {
	err := problem("unknown key").at(prefix + key)
	best, edits := nearest(key, valid)
	if place := placeOf(key); place != "" && edits > 1 {
		return err.fix("%s belongs %s", key, place)
	}
	return err.fix("did you mean %s? The keys here are %s", prefix+best, strings.Join(valid, ", "))
}

func placeOf(key string) string {
	root := reflect.TypeFor[Config]()
	if _, ok := keysOf(root)[key]; ok {
		return "at the top of the file, before the first [table]"
	}
	for field := range root.Fields() {
		if field.Type.Kind() != reflect.Struct {
			continue
		}
		if _, ok := keysOf(field.Type)[key]; ok {
			return "under [" + field.Tag.Get("json") + "]"
		}
	}
	return ""
}

func wrongType(got any, want reflect.Kind, key string) *Error {
	err := problem("%s has the wrong type", describe(got)).at(key)
	switch want {
	case reflect.String:
		return err.fix(`write a string, in "quotes"`)
	case reflect.Bool:
		return err.fix("write true or false, without quotes")
	case reflect.Int:
		return err.fix("write a whole number, without quotes")
	case reflect.Slice:
		return err.fix(`write a list of strings, as in ["one", "two"]`)
	}
	return err.fix("write a table, with [%s] on a line of its own", key)
}

func describe(value any) string {
	switch value.(type) {
	case string:
		return fmt.Sprintf("the string %q", value)
	case float64:
		return "a decimal number"
	case table:
		return "a table"
	case []any, []table:
		return "a list"
	}
	return fmt.Sprintf("the value %v", value)
}

// lineOf finds the line that sets a dotted key, or else its table; 0 if there is none.
func lineOf(text, key string) (line int) {
	var values map[string]toml.Primitive
	meta, err := toml.Decode(text, &values)
	if err != nil {
		return 0
	}
	for part := range strings.SplitSeq(key, ".") {
		value, ok := values[part]
		if !ok {
			break
		}
		// The library tells a key's position only in an error.
		if at, ok := errors.AsType[toml.ParseError](meta.PrimitiveDecode(value, &undecodable{})); ok {
			line = at.Position.Line
		}
		values = nil
		if meta.PrimitiveDecode(value, &values) != nil {
			break
		}
	}
	return line
}

type undecodable struct{}

func (*undecodable) UnmarshalTOML(any) error { return errors.ErrUnsupported }
