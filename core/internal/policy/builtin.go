package policy

import (
	"strings"
)

// The rule behind these lists: a fenced command may change the user's work,
// but not their credentials, their installed software, or anything that later
// runs outside the fence.

// list holds one item a line, or several split by " | ".
func list(text string) []string {
	var items []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			items = append(items, strings.Split(line, " | ")...)
		}
	}
	return items
}

func builtinDenied(p Places) []string {
	return list(`
		~/.ssh | ~/.gnupg | ~/.password-store | ~/.local/share/keyrings | ~/Library/Keychains
		~/.aws | ~/.azure | ~/.kube | ~/.config/gcloud | ~/.config/gh | ~/.docker/config.json
		~/.netrc | ~/.git-credentials | ~/.config/git/credentials | ~/.pypirc | ~/.vault-token
		~/.pgpass | ~/.my.cnf | ~/.cargo/credentials.toml | ~/.cargo/credentials | ~/.gem/credentials
		~/.terraform.d/credentials.tfrc.json | ~/.config/op | ~/.config/rclone/rclone.conf
		~/.claude/.credentials.json | ~/.codex/auth.json
		~/.bash_history | ~/.zsh_history | ~/.zsh_sessions | ~/.bash_sessions | ~/.electrum | ~/.claude/projects
		/etc/shadow* | /etc/ssh/ssh_host_*
		~/.mozilla | ~/.config/google-chrome* | ~/.config/chromium | ~/.config/Claude
	` + p.denied)
}

// Paddock's own folders stay denied whatever except_paths says.
const (
	defaultConfigDir = "~/.config/paddock"
	defaultStateDir  = "~/.local/state/paddock"
	installDir       = "~/.local/share/paddock"
)

func builtinProtected(p Places) []string {
	return list(`
		~/.zshrc | ~/.zshenv | ~/.zprofile | ~/.zlogin | ~/.zlogout | ~/.zcompdump* | ~/.z*.zwc
		~/.oh-my-zsh | ~/.zsh | ~/.config/zsh | ~/.p10k.zsh | ~/.zprezto | ~/.fzf.zsh | ~/.zshrc.local
		~/.bashrc | ~/.bash_profile | ~/.bash_login | ~/.bash_logout | ~/.bash_aliases | ~/.bashrc.d
		~/.bash_completion | ~/.local/share/bash-completion | ~/.fzf.bash | ~/.inputrc
		~/.profile | ~/.shrc | ~/.kshrc | ~/.cshrc | ~/.tcshrc | ~/.login | ~/.aliases
		~/.config/fish | ~/.local/share/fish/vendor_* | ~/.config/starship.toml
		~/.config/direnv | ~/.direnvrc | ~/.local/share/direnv
		~/.nvm/*.sh | ~/.nvm/bash_completion | ~/.cargo/env | ~/.sdkman/bin
		~/.gitconfig | ~/.config/git | ~/.npmrc | ~/.cargo/config.toml | ~/.cargo/config
		~/.tmux.conf | ~/.config/tmux | ~/.tmux | ~/.screenrc
		~/.vimrc | ~/.vim | ~/.config/nvim | ~/.emacs | ~/.emacs.d/init.el | ~/.config/emacs/init.el
		~/.docker/cli-plugins | ~/.local/bin | ~/bin | ~/Applications | ~/Library/LaunchAgents
		~/.config/autostart | ~/.config/systemd | ~/.config/environment.d
		~/.local/share/applications | ~/.config/mimeapps.list
		~/.claude.json | ~/.cursor/mcp.json | ~/.copilot/mcp-config.json
		~/.config/devin/mcp_config.json | ~/.codeium/windsurf/mcp_config.json
		~/.codex/config.toml | ~/.gemini/settings.json | ~/.config/zed/settings.json
		~/.config/Code/User/mcp.json
	` + p.protected)
}

// The patterns that a fence which vets git's config treats specially.
const (
	gitFolder = "**/.git"
	gitHooks  = "**/.git/hooks"
	gitConfig = "**/.git/config"
)

func builtinPatterns() []Pattern {
	all := []Pattern{{Entry: Entry{gitFolder, "/", gitFolder}, Itself: true, Git: true}}
	for _, file := range []string{"hooks", "config", "commondir", "config.worktree"} {
		// A submodule's name may hold slashes, and it may have worktrees of its own.
		// A worktree has its own submodules.
		for _, folder := range []string{"**/.git/", "**/.git/modules/*/**/", "**/.git/worktrees/*/", "**/.git/worktrees/*/modules/*/**/"} {
			all = append(all, Pattern{Entry: Entry{"**/.git/" + file, "/", folder + file}, Git: true})
		}
	}
	for _, name := range list(`
		.envrc | .vscode | .idea | .mcp.json | .cursor/mcp.json
		.claude/settings* | .claude/commands | .claude/agents | .claude/skills | .claude/hooks | .claude/plugins
	`) {
		all = append(all, Pattern{Entry: Entry{"**/" + name, "/", "**/" + name}, SkipPackages: true})
	}
	return all
}

func builtinCaches(p Places) []string {
	return list(`
		~/.cache | ~/go/pkg/mod | ~/.cargo/registry | ~/.cargo/git | ~/.npm | ~/.yarn/berry/cache
		~/.bun/install/cache | ~/.m2/repository | ~/.gradle/caches | ~/.nuget/packages | ~/.pub-cache
		~/.local/share/pnpm/store
	` + p.caches)
}

// Where package managers clone git dependencies, besides their caches.
const (
	checkoutsInTemp   = "pip-* | xfs-*"
	checkoutsAnywhere = "**/.build/checkouts"
)

// systemRoots hold what any program needs in order to run, and no user's files.
func systemRoots(p Places) []string {
	return list(`
		/bin | /sbin | /dev | /nix/store
	` + p.system)
}

// move says that an environment variable puts the items that start with
// prefix somewhere else: at its value, followed by keep and the item's rest.
type move struct{ variable, prefix, keep string }

func moves() []move {
	return []move{
		{"XDG_CONFIG_HOME", "~/.config/", ""},
		{"XDG_DATA_HOME", "~/.local/share/", ""},
		{"XDG_STATE_HOME", "~/.local/state/", ""},
		{"XDG_CACHE_HOME", "~/.cache", ""},
		{"XDG_BIN_HOME", "~/.local/bin", ""},
		{"ZDOTDIR", "~/.z", ".z"},
		{"ZDOTDIR", "~/.p10k.zsh", ".p10k.zsh"},
		{"ZSH", "~/.oh-my-zsh", ""},
		{"NVM_DIR", "~/.nvm/", ""},
		{"CARGO_HOME", "~/.cargo/", ""},
		{"GNUPGHOME", "~/.gnupg", ""},
		{"PASSWORD_STORE_DIR", "~/.password-store", ""},
		{"DOCKER_CONFIG", "~/.docker/", ""},
		{"GH_CONFIG_DIR", "~/.config/gh", ""},
		{"CLOUDSDK_CONFIG", "~/.config/gcloud", ""},
		{"CLAUDE_CONFIG_DIR", "~/.claude/", ""},
		{"CLAUDE_CONFIG_DIR", "~/.claude.json", ".claude.json"},
		{"GIT_CONFIG_GLOBAL", "~/.gitconfig", ""},
		{"GOPATH", "~/go/", ""},
		{"GOMODCACHE", "~/go/pkg/mod", ""},
	}
}
