// Package legacy converts the settings of two other MCP servers: mac-terminal's
// policy.json and local-terminal's config.json. It carries restrictions over,
// and never a setting that would lift one of Paddock's.
package legacy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/paddock-mcp/paddock/core/internal/config"
)

// table is a TOML table. It is untyped so that all of an existing config,
// plugins' own settings included, passes through.
type table = map[string]any

type converter struct {
	config table
	notes  []string
}

// Convert lays another server's settings over a config.toml, which may be empty.
// It returns the new file, and a line for each thing that it could not carry over.
func Convert(settings, existing []byte) (converted []byte, notes []string, err error) {
	theirs, theirErr := config.TextOf("the file", settings)
	ours, ourErr := config.TextOf("the config that it would add to", existing)
	if err := cmp.Or(theirErr, ourErr); err != nil {
		return nil, nil, err
	}
	var keys map[string]json.RawMessage
	if err := json.Unmarshal([]byte(strings.TrimPrefix(theirs, "\uFEFF")), &keys); err != nil || keys == nil {
		return nil, nil, errors.Join(errors.New("it is not a JSON object"), err)
	}
	c := &converter{config: table{}}
	if _, err := toml.Decode(ours, &c.config); err != nil {
		return nil, nil, fmt.Errorf("the config that it would add to is not valid: %w", err)
	}
	if allow := keys["allow"]; string(allow) == "null" || allow == nil && isLocalTerminal(keys) {
		keys["allow"] = []byte("[]")
	}
	rules, known := c.rules(), false
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if rule := rules[key]; rule == nil {
			c.note("%s: Paddock has no such setting", key)
		} else if known = true; rule(keys[key]) != nil {
			return nil, nil, fmt.Errorf("its %s has the wrong type: %.80s", key, keys[key])
		}
	}
	if !known {
		return nil, nil, errors.New("it is neither a mac-terminal policy.json nor a local-terminal config.json")
	}
	var text bytes.Buffer
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	err = encoder.Encode(c.config)
	return text.Bytes(), c.notes, err
}

func isLocalTerminal(keys map[string]json.RawMessage) bool {
	return slices.ContainsFunc([]string{"timeout_default_sec", "timeout_max_sec", "max_output_chars", "deny"}, func(key string) bool { return keys[key] != nil })
}

type rule func(json.RawMessage) error

// as makes a rule of a function on the value's type. A null is no value.
func as[T any](use func(T)) rule {
	return func(raw json.RawMessage) error {
		var value T
		err := json.Unmarshal(raw, &value)
		if err == nil && string(raw) != "null" {
			use(value)
		}
		return err
	}
}

func (c *converter) rules() map[string]rule {
	text := func(key string) rule { return as(func(value string) { c.set(key, value) }) }
	number := func(key string) rule { return as(func(value float64) { c.set(key, int64(value)) }) }
	list := func(key string) rule { return as(func(paths []string) { c.add(key, withTilde(paths)) }) }
	dropped := func(note string) rule { return as(func(json.RawMessage) { c.note("%s", note) }) }
	ifFalse := func(do func()) rule {
		return as(func(on bool) {
			if !on {
				do()
			}
		})
	}
	return map[string]rule{
		"_comment":            as(func(json.RawMessage) {}),
		"default_cwd":         text("default_cwd"),
		"tmux":                text("plugins.shell.tmux"),
		"tmux_socket":         text("plugins.shell.tmux_socket"),
		"output_max_chars":    number("max_output_chars"),
		"max_output_chars":    number("max_output_chars"),
		"run_timeout_max_s":   number("commands.timeout_max_sec"),
		"timeout_max_sec":     number("commands.timeout_max_sec"),
		"timeout_default_sec": number("commands.timeout_default_sec"),
		"deny_paths":          list("fence.deny_paths"),
		"protected_paths":     list("fence.protected_paths"),
		"protected_folders":   list("fence.protected_paths"),
		"fence_writable":      as(c.writable),
		"shell":               c.shell,
		"deny_words":          as(c.denyWords),
		"deny":                as(func(patterns []string) { c.add("commands.deny", c.regexes("deny", patterns)) }),
		"deny_patterns":       as(func(patterns []string) { c.add("commands.deny", c.regexes("deny_patterns", patterns)) }),
		"allow":               as(c.allow),
		"protected_writes":    as(c.protectedWrites),
		"state_dir":           as(c.stateDir),
		"sandbox_fail":        as(c.sandboxFail),

		"network":               ifFalse(func() { c.set("fence.network", false) }),
		"allow_outside_sandbox": as(c.outside),
		"sandbox_selftest":      ifFalse(func() { c.note("sandbox_selftest: the fence is always tested") }),
		"session_shell":         dropped("session_shell: sessions use the same shell as commands"),
		"sandbox_exec":          dropped("sandbox_exec: Paddock always uses the system's own sandbox"),
	}
}

func (c *converter) outside(allowed bool) {
	choice := config.OutsideDeny
	if allowed {
		choice = config.OutsideAllow
	}
	c.set("fence.outside_sandbox", string(choice))
}

func (c *converter) shell(raw json.RawMessage) error {
	if as(func(path string) { c.set("commands.shell", path) })(raw) == nil {
		return nil
	}
	return as(func(argv []string) {
		if len(argv) > 0 {
			c.set("commands.shell", argv[0])
		}
	})(raw)
}

// denyWords refuses programs. An entry of several words becomes a regex.
func (c *converter) denyWords(words []string) {
	for _, word := range words {
		if parts := strings.Fields(word); len(parts) > 1 || strings.Contains(word, "/") {
			c.add("commands.deny", []string{`(^|[\s/])` + regexp.QuoteMeta(strings.Join(parts, " ")) + `(\s|$)`})
		} else {
			c.add("commands.deny_programs", parts)
		}
	}
}

func (c *converter) writable(roots []string) {
	const key = "fence.writable"
	c.set(key, c.accepted(key, withTilde(roots)))
}

var homeVariable = regexp.MustCompile(`^\$(?:HOME|\{HOME\})(/|$)`)

// withTilde respells the paths that start with $HOME, which a config does not expand.
func withTilde(paths []string) []string {
	for i, path := range paths {
		paths[i] = homeVariable.ReplaceAllString(path, "~$1")
	}
	return paths
}

func (c *converter) allow(patterns []string) {
	if patterns = c.accepted("commands.allow", c.regexes("allow", patterns)); len(patterns) == 0 {
		patterns = []string{config.MatchNothing}
		c.note("allow: it allowed no command, so every command is refused until commands.allow lists some")
	}
	c.set("commands.allow", patterns)
}

// regexes returns the patterns that RE2 can take.
func (c *converter) regexes(key string, patterns []string) (valid []string) {
	for _, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			c.note("%s: NOT carried over, since RE2 cannot express it: %s", key, pattern)
		} else {
			valid = append(valid, pattern)
		}
	}
	return valid
}

func (c *converter) protectedWrites(patterns []string) {
	// As a user's globs these would also cover all of .git, and stop git itself.
	builtIn := []string{"**/.git", "**/.git/config", "**/.git/hooks"}
	for _, pattern := range patterns {
		globs, ok := globsOf(pattern)
		if !ok {
			c.note("protected_writes: NOT carried over, since no glob matches the same paths: %s", pattern)
		}
		c.add("fence.protected_writes", slices.DeleteFunc(globs, func(glob string) bool { return slices.Contains(builtIn, glob) }))
	}
}

func (c *converter) stateDir(dir string) {
	if dirs := c.accepted("fence.deny_paths", withTilde([]string{dir})); len(dirs) > 0 {
		c.add("fence.deny_paths", dirs)
		c.note("state_dir: Paddock keeps a state folder of its own; %s is now a denied path", dir)
	}
}

func (c *converter) sandboxFail(mode string) {
	if mode == string(config.OnFailRefuse) {
		c.set("fence.on_fail", mode)
	} else {
		c.note("sandbox_fail: commands are refused if the fence fails; fence.on_fail changes that")
	}
}

func (c *converter) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

// holder returns the table that holds a dotted key, and the key's last part.
func (c *converter) holder(key string) (table, string) {
	t, parts := c.config, strings.Split(key, ".")
	for _, name := range parts[:len(parts)-1] {
		if _, ok := t[name].(table); !ok {
			t[name] = table{}
		}
		t = t[name].(table)
	}
	return t, parts[len(parts)-1]
}

// accepts reports whether a config can hold the value on this machine, and notes why not.
func (c *converter) accepts(key string, value any) bool {
	line, _ := toml.Marshal(table{"key": value}) // strings, numbers and lists of them always encode
	mistake := config.Check(key + strings.TrimPrefix(string(line), "key"))
	if mistake != nil {
		c.note("%s: NOT carried over: %s", key, mistake.Problem)
	}
	return mistake == nil
}

func (c *converter) accepted(key string, items []string) []string {
	return slices.DeleteFunc(items, func(item string) bool { return !c.accepts(key, []string{item}) })
}

func (c *converter) set(key string, value any) {
	if !c.accepts(key, value) {
		return
	}
	t, name := c.holder(key)
	if old, found := t[name]; found && fmt.Sprint(old) != fmt.Sprint(value) {
		c.note("%s: %v replaces your %v", key, value, old)
	}
	t[name] = value
}

func (c *converter) add(key string, items []string) {
	t, name := c.holder(key)
	list, _ := t[name].([]any)
	for _, item := range c.accepted(key, items) {
		if !slices.Contains(list, any(item)) {
			list = append(list, item)
			t[name] = list
		}
	}
}
