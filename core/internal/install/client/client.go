// Package client knows where MCP clients keep their servers, and edits
// Paddock's entry there without disturbing anything else.
package client

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// Desktop is the name of Claude desktop, the default client.
const Desktop = "claude-desktop"

// Client is an MCP client's list of servers.
type Client struct {
	Name, Title string
	// Path is its config file, and Key the member that holds the servers.
	Path, Key string
	// Typed says that an entry must state its transport.
	Typed bool
}

// All lists the clients of a user. appSettings is [platform.Platform].AppSettings.
// Where one has two possible files, it has the first that exists, else the first.
func All(home, appSettings string) []Client {
	settings := filepath.Join(home, appSettings)
	if appSettings == "" {
		settings = cmp.Or(absolute("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	}
	const servers = "mcpServers"
	candidates := []Client{
		{Desktop, "Claude desktop", filepath.Join(settings, "Claude/claude_desktop_config.json"), servers, false},
		{"claude-code", "Claude Code", filepath.Join(cmp.Or(absolute("CLAUDE_CONFIG_DIR"), home), ".claude.json"), servers, true},
		{"codex", "Codex", filepath.Join(cmp.Or(absolute("CODEX_HOME"), home+"/.codex"), "config.toml"), "mcp_servers", false},
		{"cursor", "Cursor", filepath.Join(home, ".cursor/mcp.json"), servers, false},
		{"windsurf", "Windsurf", filepath.Join(home, ".config/devin/mcp_config.json"), servers, false},
		{"windsurf", "Windsurf", filepath.Join(home, ".codeium/windsurf/mcp_config.json"), servers, false},
		{"vscode", "VS Code", filepath.Join(settings, "Code/User/mcp.json"), "servers", true},
		{"vscode", "VS Code", filepath.Join(cmp.Or(absolute("COPILOT_HOME"), home+"/.copilot"), "mcp-config.json"), servers, true},
	}
	var all []Client
	for _, c := range candidates {
		if i := slices.IndexFunc(all, func(first Client) bool { return first.Name == c.Name }); i < 0 {
			all = append(all, c)
		} else if !exists(all[i].Path) && exists(c.Path) {
			all[i] = c
		}
	}
	return all
}

// absolute returns a variable's value if that is an absolute path.
func absolute(variable string) string {
	if value := os.Getenv(variable); filepath.IsAbs(value) {
		return value
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
