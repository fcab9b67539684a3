package install

import (
	"path/filepath"
	"slices"
	"strings"
)

// Flags are the server's flags, as they were given to install.
type Flags struct {
	Profile, Dir string
	AllowExec    bool
}

// entryArgs lays the given flags over the entry's old arguments. One that was not
// given stays, because dropping it could widen access; but --allow-exec belongs
// to the --dir that it came with. The config is named if the client, which lacks
// this shell's variables, would not find it.
func (in *Installer) entryArgs(old []string) []string {
	args := slices.Clone(old)
	if in.Config.Path != filepath.Join(in.Config.Home, ".config/paddock/config.toml") {
		args = withFlag(args, "--config", in.Config.Path)
	}
	if in.Flags.Profile != "" {
		args = withFlag(args, "--profile", in.Flags.Profile)
	}
	if in.Flags.Dir != "" {
		args = slices.DeleteFunc(withFlag(args, "--dir", in.Flags.Dir), func(arg string) bool { return strings.HasPrefix(arg, "--allow-exec") })
	}
	if in.Flags.AllowExec && !slices.Contains(args, "--allow-exec") {
		args = append(args, "--allow-exec")
	}
	return args
}

// withFlag sets a flag's value, in its place if it has one.
func withFlag(args []string, flag, value string) []string {
	for i, arg := range args {
		if arg == flag {
			return slices.Replace(args, i, min(i+2, len(args)), flag, value)
		} else if strings.HasPrefix(arg, flag+"=") {
			return slices.Replace(args, i, i+1, flag, value)
		}
	}
	return append(args, flag, value)
}
