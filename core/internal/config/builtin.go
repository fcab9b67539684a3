package config

import "slices"

// A Builtin is a plugin that comes with Paddock.
type Builtin struct {
	Name   string
	Access Access
	// Terminal marks the plugin of commands and sessions, which has tmux's settings.
	Terminal bool
	// Extensions stay its own while it is off and cannot say so. Otherwise
	// write_file would fill a .docx with plain text. Those of the formats that it
	// only reads are left out.
	Extensions []string
}

// Builtins is all that the core knows of the built-in plugins.
func Builtins() []Builtin {
	return []Builtin{
		{Name: "shell", Access: AccessUnsandboxed, Terminal: true},
		{Name: "files", Access: AccessWrite},
		{Name: "office", Access: AccessWrite, Extensions: []string{".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".pptm", ".pdf"}},
		{Name: "system", Access: AccessUnsandboxed},
	}
}

// Program is the name of the plugin's program, which lies beside paddock.
func (b Builtin) Program() string { return "paddock-" + b.Name }

// Yields reports whether another plugin may take over an extension that this one
// has a format for. It may for all but the plugin's own Extensions.
func (b Builtin) Yields(extension string) bool {
	return b.Name != "" && !slices.Contains(b.Extensions, extension)
}

// FindBuiltin returns the built-in plugin of that name, or the zero value.
func FindBuiltin(name string) Builtin {
	for _, b := range Builtins() {
		if b.Name == name {
			return b
		}
	}
	return Builtin{}
}

// IsBuiltin reports whether the plugin of that name comes with Paddock.
func IsBuiltin(name string) bool { return FindBuiltin(name).Name != "" }

func builtinNames() (names []string) {
	for _, b := range Builtins() {
		names = append(names, b.Name)
	}
	return names
}

// Terminal returns the table of the plugin of commands and sessions.
func (c *Config) Terminal() Plugin {
	all := Builtins()
	return c.Plugins[all[slices.IndexFunc(all, func(b Builtin) bool { return b.Terminal })].Name]
}
