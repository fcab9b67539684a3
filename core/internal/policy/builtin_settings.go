package policy

// These lists cover what the rules for the settings places cannot see.

// builtinShared lists the folders in which a tool may make one of its own.
func builtinShared(p Places) []string {
	return list(`
		~ | ~/.config/ | ~/.local | ~/.local/share/ | ~/.local/state/
	` + p.shared)
}

// builtinToolState lists what tools rewrite as they work, besides their caches
// and what has one of the [StateNames].
func builtinToolState(p Places) []string {
	return list(`
		~/go/pkg | ~/.config/go/telemetry
		~/.cargo/.package-cache | ~/.cargo/.package-cache-mutate | ~/.cargo/.global-cache | ~/.cargo/.global-cache-journal
		~/.gradle/daemon | ~/.gradle/native | ~/.gradle/wrapper | ~/.gradle/workers | ~/.gradle/notifications | ~/.gradle/.tmp
		~/.gradle/kotlin-profile | ~/.gradle/build-scan-data | ~/.local/share/kotlin/daemon | ~/.android/build-cache
		~/.m2/wrapper | ~/.ivy2/jars | ~/.sbt/boot | ~/.gem/specs | ~/.local/share/gem/specs | ~/.hex/packages | ~/.cabal/packages
		~/.cabal/store | ~/.stack/pantry | ~/.stack/snapshots | ~/.julia/compiled | ~/.julia/packages | ~/.julia/artifacts
		~/.julia/registries | ~/.ccache | ~/.conan2/p | ~/.cocoapods/repos | ~/.local/share/NuGet | ~/.terraform.d/plugin-cache
		~/.yarn/berry | ~/.node-gyp | ~/.pnpm-store | ~/.local/state/pnpm | ~/.local/state/fnm_multishells | ~/.config/configstore/update-notifier-npm.json
		~/.local/share/virtualenv | ~/.local/share/hatch | ~/.local/share/jupyter/runtime | ~/.pyenv/versions/*/envs
		~/.conda | ~/.local/share/mamba/envs | ~/.local/share/mamba/pkgs | ~/.mamba/pkgs | ~/.*conda*/envs | ~/.*conda*/pkgs
		~/.*mamba/envs | ~/.*mamba/pkgs | ~/.miniforge*/envs | ~/.miniforge*/pkgs
	` + p.toolState)
}

// StateNames make tool state of a tool's folder, or of a folder directly in it.
func StateNames() []string {
	return []string{"cache", "caches", "Cache", "logs", "telemetry", "tmp", "venv", "venvs", "virtualenvs"}
}

// StatePrefixes make tool state of a folder directly in a tool's: they start temporary names.
func StatePrefixes() []string { return []string{"_tmp_", ".tmp", "scoped_dir"} }

// ScratchExtensions make tool state of a file directly in a shared folder, or in a tool's.
func ScratchExtensions() []string { return []string{"lock", "lck", "pid", "log"} }

// ScratchPrefixes make tool state of a file at the top of home.
func ScratchPrefixes() []string {
	return []string{StagingPrefix, ".~lock.", ".DS_Store", ".lesshs", ".wget-hsts"}
}

// builtinToolchains lists installed software that has none of the [ToolchainNames].
func builtinToolchains(p Places) []string {
	return list(`
		~/.rustup | ~/.pyenv | ~/.rbenv | ~/.nvm | ~/.asdf | ~/.volta | ~/.sdkman/candidates | ~/.ghcup | ~/.opam | ~/.nix-profile
		~/.dotnet | ~/.rvm/rubies | ~/.rvm/gems | ~/.gvm/gos
		~/.local/lib | ~/.local/go | ~/.local/pipx | ~/.local/share/pipx | ~/.local/share/uv/python | ~/.local/share/uv/tools
		~/.local/share/nvim/lazy | ~/.local/share/nvim/mason | ~/.local/share/flatpak | ~/.gradle/jdks | ~/.jdks | ~/.gem/ruby
		~/.oh-my-zsh/lib | ~/.oh-my-zsh/plugins | ~/.oh-my-zsh/themes | ~/.oh-my-zsh/tools | ~/.*conda*/lib | ~/.miniforge*/lib
	` + p.toolchains)
}

// ToolchainNames make installed software of a folder at any depth in a tool's.
func ToolchainNames() []string {
	return []string{"node_modules", "site-packages", "toolchains", "versions", "installs", "extensions"}
}

// builtinStartup lists what well-known programs would load if it were there. It is
// never a tool's own.
func builtinStartup(p Places) []string {
	return list(`
		~/.config/go/env | ~/.config/pip | ~/.pip | ~/.config/uv | ~/.config/mise | ~/.mise | ~/.local/lib | ~/.config/conda
		~/.conda/.condarc | ~/.conda/condarc | ~/.conda/condarc.d | ~/.config/yarn | ~/.config/pnpm | ~/.node_modules | ~/.bundle/config
		~/.gradle/init.gradle | ~/.gradle/init.gradle.kts | ~/.gradle/init.d | ~/.gradle/gradle.properties
		~/.m2/settings.xml | ~/.m2/extensions.xml | ~/.ipython | ~/.jupyter | ~/.emacs.d | ~/.config/emacs | ~/.config/vim
		~/.local/share/nvim/site | ~/.config/gdb | ~/.config/hg | ~/.config/jj | ~/.config/helix | ~/.config/nushell
		~/.config/kitty | ~/.config/alacritty | ~/.config/wezterm | ~/.config/ghostty | ~/.claude/CLAUDE.md
	` + p.startup)
}

// WellKnownNames are files that hold settings, even if only their owner may read them.
func WellKnownNames() []string { return wellKnownNames }

var wellKnownNames = []string{
	".gitconfig", ".gitignore", ".gitignore_global", ".gitattributes", "git/config", "git/ignore", "git/attributes",
	".profile", ".bashrc", ".bash_profile", ".zshrc", ".zshenv", ".zprofile", ".inputrc", ".vimrc", ".tmux.conf", ".editorconfig",
	".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", "pnpm/rc", "pip.conf", "uv.toml", ".condarc", "go/env", ".cargo/config.toml",
	"gradle.properties", ".m2/settings.xml", ".gemrc", ".bundle/config", ".curlrc", ".wgetrc", ".CFUserTextEncoding", "user-dirs.dirs",
}

// CredentialNames are globs for the commonest of the names that make a credential,
// for a fence that can go only by name where no survey has looked.
func CredentialNames() []string {
	return []string{"credentials", "credentials.json", "token", "token.json", "auth.json", "secrets.db", "secrets.json", "*_history", "*.key", "Cookies", "Login Data"}
}
