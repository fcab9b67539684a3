package config

import (
	"os"
	"strconv"
	"strings"
)

// applyEnv lays the variables of other shell servers over the file.
func (c *Config) applyEnv() *Error {
	if file := os.Getenv("LOCAL_TERMINAL_MCP_CONFIG"); file != "" {
		return problem("Paddock does not read this file, so its restrictions would be lost").
			fix("convert it with `paddock install --import %s`, then unset the variable", file).
			from("$LOCAL_TERMINAL_MCP_CONFIG")
	}
	for _, v := range []struct {
		name  string
		apply func(value string) *Error
	}{
		{"ALLOW_COMMANDS", c.replaceAllow},
		{"DENY_COMMANDS", c.addDeny},
		{"LOCAL_TERMINAL_DEFAULT_CWD", setString(&c.DefaultCwd, c.absolute)},
		{"LOCAL_TERMINAL_SHELL", setString(&c.Commands.Shell, c.shell)},
		{"LOCAL_TERMINAL_TIMEOUT_DEFAULT", setInt(&c.Commands.TimeoutDefaultSec, maxSeconds)},
		{"LOCAL_TERMINAL_TIMEOUT_MAX", setInt(&c.Commands.TimeoutMaxSec, maxSeconds)},
		{"LOCAL_TERMINAL_MAX_OUTPUT", setInt(&c.MaxOutputChars, maxChars)},
	} {
		value, set := os.LookupEnv(v.name)
		value = strings.TrimSpace(value)
		// Only an allow list means something when empty: that nothing is allowed.
		if !set || value == "" && v.name != "ALLOW_COMMANDS" {
			continue
		}
		if err := v.apply(value); err != nil {
			return err.from("$" + v.name)
		}
		c.EnvOverrides = append(c.EnvOverrides, v.name)
	}
	return nil
}

func (c *Config) replaceAllow(value string) *Error {
	if c.Commands.Allow = splitPatterns(value); len(c.Commands.Allow) == 0 {
		c.Commands.Allow = []string{MatchNothing}
	}
	return each(c.Commands.Allow, regex)
}

func (c *Config) addDeny(value string) *Error {
	c.Commands.Deny = append(c.Commands.Deny, splitPatterns(value)...)
	return each(c.Commands.Deny, regex)
}

func setString(to *string, check rule) func(string) *Error {
	return func(value string) *Error {
		*to = value
		return check(to)
	}
}

func setInt(to *int, high int) func(string) *Error {
	return func(value string) *Error {
		n, err := strconv.Atoi(value)
		if err != nil {
			return problem("%q is not a whole number", value).fix("use 1 to %d", high)
		}
		*to = n
		return between(n, 1, high)
	}
}

// splitPatterns cuts a list of regexes at its commas, but for those that are escaped or in
// brackets, as in `x{1,3}`.
func splitPatterns(list string) []string {
	var patterns []string
	add := func(pattern string) {
		if pattern = strings.TrimSpace(pattern); pattern != "" {
			patterns = append(patterns, pattern)
		}
	}
	start := 0
	for i := 0; i < len(list); i++ {
		switch list[i] {
		case '\\':
			i++
		case '[':
			i += max(0, strings.IndexByte(list[i:], ']'))
		case '{':
			i += max(0, strings.IndexByte(list[i:], '}'))
		case ',':
			add(list[start:i])
			start = i + 1
		}
	}
	add(list[start:])
	return patterns
}
