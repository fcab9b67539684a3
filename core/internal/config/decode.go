package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/BurntSushi/toml"
)

// decode lays the TOML text over c.
func (c *Config) decode(text string) *Error {
	var file struct {
		Version toml.Primitive
		Plugins map[string]toml.Primitive
	}
	meta, err := toml.Decode(text, &file)
	if parse, malformed := errors.AsType[toml.ParseError](err); malformed {
		return syntaxError(text, parse)
	}
	// A newer format has keys that are unknown here, so its version is the error to report.
	if v := 0; meta.PrimitiveDecode(file.Version, &v) == nil && v > Version {
		return problem("format %d is newer than this Paddock reads (%d)", v, Version).fix("update Paddock").at("version")
	}
	if mistake := checkKeys(meta); mistake != nil {
		return mistake
	}
	if _, err := toml.Decode(text, c); err != nil {
		return problem("%v", err)
	}
	for name, table := range file.Plugins {
		if mistake := c.decodePlugin(name, meta, table); mistake != nil {
			return mistake
		}
	}
	return nil
}

func (c *Config) decodePlugin(name string, meta toml.MetaData, table toml.Primitive) *Error {
	plugin, known := c.Plugins[name]
	if !known {
		plugin = Plugin{Enabled: true, Access: AccessNone}
	}
	var own struct{ Settings map[string]any } // whatever the plugin makes of them
	err := cmp.Or(meta.PrimitiveDecode(table, &plugin), meta.PrimitiveDecode(table, &own))
	if err == nil && own.Settings != nil {
		plugin.Settings, err = json.Marshal(own.Settings)
	}
	if err != nil {
		return problem("a plugin cannot be given this value (%v)", err).at("plugins." + name + ".settings")
	}
	c.Plugins[name] = plugin
	return nil
}

func syntaxError(text string, parse toml.ParseError) *Error {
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
