# A fenced session's zsh reads this as its .zshenv, from a folder made for it. The
# user's own files follow, once ZDOTDIR is as it was.
command -p rm -rf -- "$ZDOTDIR"
unset ZDOTDIR
[[ -z $PADDOCK_ZDOTDIR ]] || export ZDOTDIR=$PADDOCK_ZDOTDIR
unset PADDOCK_ZDOTDIR

# compinit would rewrite a stale .zcompdump, which is protected, and complain of
# each line. It only caches, and autoload leaves a defined function alone.
compdump() { : }

# Most start-up files name a history file, macOS's own among them. What a model
# types stays out of it.
_paddock_no_history() { unset HISTFILE }
precmd_functions+=(_paddock_no_history)

# Start-up files often put Homebrew first on PATH again, ahead of git's stand-in.
_paddock_git_first() { [[ -z $PADDOCK_GIT_STAGE ]] || path=($GIT_EXEC_PATH ${path:#$GIT_EXEC_PATH}) }
precmd_functions+=(_paddock_git_first)

[[ ! -r ${ZDOTDIR:-$HOME}/.zshenv ]] || source "${ZDOTDIR:-$HOME}/.zshenv"
