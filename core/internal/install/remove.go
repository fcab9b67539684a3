package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Remove takes out the clients' entries and, once no client uses them, the link
// and the programs. The config, the state and third parties' plugins stay.
func (in *Installer) Remove() error {
	all, chosen, err := in.clients()
	if err != nil {
		return err
	}
	usedBy := ""
	for i, c := range all {
		file, err := c.Read()
		if err != nil && i == chosen {
			return err
		} else if err != nil {
			continue // another client's broken file starts nothing
		}
		entry, found := file.Entry()
		ours := entry.Command == in.program() || entry.Command == in.link()
		switch {
		case found && i == chosen, ours && in.Client == "":
			file.RemoveEntry()
			if err := in.planEntry(file, "remove Paddock from"); err != nil {
				return err
			}
		case ours:
			usedBy = c.Title
		}
	}
	if usedBy == "" {
		in.planUninstall()
	}
	if err := in.run(); err != nil {
		return err
	}
	if len(in.steps) == 0 {
		fmt.Fprintln(in.Out, "There was nothing to remove.")
	}
	if usedBy != "" {
		fmt.Fprintf(in.Out, "The programs stay, since %s uses them.\n", usedBy)
	}
	fmt.Fprintln(in.Out, in.short(fmt.Sprintf("Your config (%s) and your log and undo store (%s) stay.", in.Config.Path, in.Config.StateDir)))
	return nil
}

func (in *Installer) planUninstall() {
	if target, _ := os.Readlink(in.link()); target == in.program() {
		in.plan(func() error { return os.Remove(in.link()) }, "remove the link %s", in.link())
	}
	dir := Dir(in.Config.Home)
	installed := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	if !slices.ContainsFunc(programs(), installed) {
		return
	}
	in.plan(func() error {
		for _, name := range programs() {
			if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		_ = os.Remove(dir) // it stays if it holds plugins
		return nil
	}, "remove the programs from %s", dir)
}
