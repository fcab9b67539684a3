package policy

import (
	"errors"
	"os"
	"path"
	"strings"
)

// dataVolume is where macOS mounts the folders that also appear below /.
const dataVolume = "/System/Volumes/Data"

// unalias gives the usual name of a path that macOS reaches from the root in
// another way, with no link to show for it. The name's parent must be usual.
func unalias(name, volume string) (string, error) {
	switch folded := Fold(name); {
	case folded == "/.vol": // by inode number, which tells nothing of the place
		return "", errors.ErrUnsupported
	case folded == "/.nofollow" || path.Dir(folded) == "/.resolve":
		return "/", nil
	case strings.HasPrefix(folded, Fold(volume)+"/"):
		usual := "/" + strings.SplitN(name, "/", strings.Count(volume, "/")+2)[strings.Count(volume, "/")+1]
		a, _ := os.Lstat(name) // SameFile is false for one that is missing
		b, _ := os.Lstat(usual)
		if os.SameFile(a, b) {
			return usual, nil
		}
	}
	return name, nil
}
