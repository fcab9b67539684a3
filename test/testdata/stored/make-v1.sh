#!/bin/bash
# Makes v1.tar.gz: a home folder as the programs of commit d4ca81b left it, with
# a config and a state folder in version 1 of each format. ~/before is what
# ~/work held at the start. Needs Linux, git and GNU tar.
#
#   make-v1.sh FOLDER_OF_THOSE_PROGRAMS
#
# The archive stands for what users have stored, so never make it with later programs.
set -euo pipefail
bin=$(realpath "$1") archive=$(dirname "$(realpath "$0")")/v1.tar.gz
root=/var/tmp/paddock-v1
mkdir $root $root/home $root/tmp
trap 'rm -rf $root' EXIT
cd $root/home
umask 022
user=(env -i HOME="$PWD" TMPDIR=$root/tmp PATH=/usr/bin:/bin SHELL=/bin/bash LANG=C.UTF-8)
call() { "${user[@]}" "$bin/paddock" call "$@"; }

mkdir -p .config/paddock work/{journal,checkpoint}
cat > .config/paddock/config.toml <<'TOML'
version = 1
max_output_chars = 20000

[fence]
deny_paths = ["~/private"]
outside_sandbox = "allow"

[commands]
ask = ['^echo ask']

[undo]
keep_days = 36500
TOML
for dir in work/journal work/checkpoint; do (
	cd $dir
	mkdir -p folder/empty gone/deep
	for name in edited deleted moved mode one '100% é' folder/a gone/deep/b; do echo "first $name" > "$name"; done
	ln one two
	ln -s edited link
	head -c 70000 < <(yes large) > large # enough to be stored once, under its hash
	"${user[@]}" sh -c 'git init -q --template= && git add edited moved'
) done
echo "first tool" | tee work/tool > work/interrupted
cp -a work before

for script in \
	'echo second > edited; echo second >> large; echo new > made' \
	'rm -r deleted gone "100% é"' \
	'mv moved renamed; mv folder other; chmod 755 mode; ln -sf one link; mkdir -p new/folder' \
	'echo second >> one' \
	'rm two' \
	'git rm -q --cached moved'; do
	call run command="$script" cwd="~/work/journal"
	call run command="$script" cwd="~/work/checkpoint" outside_sandbox=true why="the user asked"
done
call edit_file path="~/work/tool" old_string=first new_string=second
"${user[@]}" "$bin/paddock" undo
call delete_path path="~/work/tool"
call run command="echo ask first" || true # waits for approval

# A server that is killed leaves a job with its output, and a journal that is not yet a change.
"${user[@]}" "$bin/paddock" call run command="echo printed; rm work/interrupted; sleep 60" &
while [ -e work/interrupted ]; do sleep 0.1; done
sleep 1
kill -KILL $!
sleep 3

tar --format=pax --pax-option=delete=atime,delete=ctime --sort=name --numeric-owner -czf "$archive" .
