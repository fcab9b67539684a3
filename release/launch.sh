#!/bin/sh
# Starts the bundle's build for this machine. A manifest cannot choose by
# processor, and Claude desktop may unpack files without their execute bit.
set -eu
PATH_BEFORE=${PATH-}
PATH=/usr/bin:/bin

case $(uname -m) in
arm64 | aarch64) processor=arm64 ;;
*) processor=amd64 ;;
esac
programs=$(dirname "$0")/$(uname -s | tr '[:upper:]' '[:lower:]')-$processor
for program in "$programs"/paddock*; do
	[ -x "$program" ] || chmod u+x "$program"
done

PATH=$PATH_BEFORE
exec "$programs/paddock" "$@"
