// Package install puts Paddock into a user's home and into their MCP client,
// and takes it out again.
package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/install/client"
	"github.com/paddock-mcp/paddock/core/internal/install/legacy"
	"github.com/paddock-mcp/paddock/core/internal/platform"
)

func programs() []string {
	names := append([]string{"paddock-fence"}, platform.Current().Programs...)
	for _, plugin := range config.Builtins() {
		names = append(names, plugin.Program())
	}
	return append(names, "paddock")
}

// Installer installs or removes. It first works out every step, so whatever it
// can foresee stops it before anything has changed.
type Installer struct {
	Config *config.Config
	// BinDir holds the programs to install.
	BinDir string
	// Client is a client's name. Empty means Claude desktop for Install, and all
	// of them for Remove.
	Client string
	// Flags go into the client's entry.
	Flags Flags
	// Import is another server's settings file, or empty.
	Import string
	// Check only reports the steps.
	Check bool
	Out   io.Writer

	steps []step
}

// step is one change. Its words follow "would", or stand as a heading.
type step struct {
	what string
	do   func() (backup string, err error)
}

func (in *Installer) plan(do func() error, format string, args ...any) {
	in.steps = append(in.steps, step{fmt.Sprintf(format, args...), func() (string, error) { return "", do() }})
}

func (in *Installer) program() string { return filepath.Join(Dir(in.Config.Home), "paddock") }
func (in *Installer) link() string    { return filepath.Join(in.Config.Home, ".local/bin/paddock") }

// short writes home as "~".
func (in *Installer) short(text string) string {
	return strings.ReplaceAll(text, in.Config.Home+"/", "~/")
}

func (in *Installer) clients() ([]client.Client, int, error) {
	all := client.All(in.Config.Home, platform.Current().AppSettings)
	i := slices.IndexFunc(all, func(c client.Client) bool { return c.Name == in.Client || in.Client == "" })
	if i < 0 {
		var names []string
		for _, c := range all {
			names = append(names, c.Name)
		}
		return nil, 0, fmt.Errorf("there is no client %q; choose one of %s", in.Client, strings.Join(names, ", "))
	}
	return all, i, nil
}

// Install brings the installation up to date.
func (in *Installer) Install(ctx context.Context) error {
	all, chosen, err := in.clients()
	if err != nil {
		return err
	}
	file, err := all[chosen].Read()
	if err != nil {
		return err
	}
	old, _ := file.Entry()
	file.SetEntry(in.program(), in.entryArgs(old.Args))
	entry, _ := file.Entry()
	if err := errors.Join(in.planPrograms(), in.planLink()); err != nil {
		return err
	}
	notes, err := in.planConfig()
	if err != nil {
		return err
	}
	if len(in.steps) == 0 && bytes.Equal(file.Bytes(), file.Original) {
		fmt.Fprintf(in.Out, "Paddock is installed and up to date for %s. Nothing was changed.\n", file.Title)
		return nil
	}
	in.plan(func() error { return verify(ctx, entry, in.Config.Fence.OnFail) }, "start that copy, and prove its fence")
	if err := in.planEntry(file, "add Paddock to"); err != nil {
		return err
	}
	if err := in.run(); err != nil {
		return err
	}
	for _, note := range notes {
		fmt.Fprintln(in.Out, "  import:", note)
	}
	if !in.Check {
		in.welcome(file.Title, entry.Args)
	}
	return nil
}

func (in *Installer) planPrograms() error {
	stale := map[string][]byte{}
	for _, name := range programs() {
		program, err := os.ReadFile(filepath.Join(in.BinDir, name))
		if err != nil {
			return fmt.Errorf("one of Paddock's programs is missing: %w", err)
		}
		if path := filepath.Join(Dir(in.Config.Home), name); !holds(path, program) {
			stale[path] = program
		}
	}
	if len(stale) > 0 {
		in.plan(func() error {
			for path, program := range stale {
				if err := PutProgram(path, program); err != nil {
					return err
				}
			}
			return nil
		}, "copy the programs to %s", Dir(in.Config.Home))
	}
	return nil
}

func (in *Installer) planLink() error {
	target, err := os.Readlink(in.link())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is in the way and is not a link; move it and try again", in.link())
	}
	if target != in.program() {
		in.plan(func() error {
			if err := os.MkdirAll(filepath.Dir(in.link()), 0o755); err != nil {
				return err
			}
			return renameio.Symlink(in.program(), in.link())
		}, "link %s to it", in.link())
	}
	return nil
}

func (in *Installer) planConfig() (notes []string, err error) {
	text, what := []byte(config.Template()), "write a config, with every value commented out, to "
	existing, err := os.ReadFile(in.Config.Path)
	switch {
	case in.Import != "":
		settings, err := os.ReadFile(in.Import)
		if err != nil {
			return nil, err
		}
		if text, notes, err = legacy.Convert(settings, existing); err == nil {
			err = checkConfig(text)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot import %s: %w", in.Import, err)
		}
		what = "import " + in.Import + " into "
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	if !bytes.Equal(text, existing) {
		in.steps = append(in.steps, step{what + in.Config.Path, func() (string, error) { return replace(in.Config.StateDir, in.Config.Path, text) }})
	}
	return notes, nil
}

// planEntry saves a client's file, if it has changed.
func (in *Installer) planEntry(file *client.File, what string) error {
	if bytes.Equal(file.Bytes(), file.Original) {
		return nil
	}
	if file.Name == client.Desktop && !in.Check && client.DesktopRunning() {
		return errors.New("nothing was changed, because Claude desktop is running and would undo the edit; quit it and try again")
	}
	in.steps = append(in.steps, step{what + " " + file.Path, func() (string, error) {
		if now, _ := os.ReadFile(file.Path); !bytes.Equal(now, file.Original) {
			return "", fmt.Errorf("%s has just changed it; try again", file.Title)
		}
		return replace(in.Config.StateDir, file.Path, file.Bytes())
	}})
	return nil
}

func (in *Installer) run() error {
	for _, s := range in.steps {
		if in.Check {
			fmt.Fprintln(in.Out, "  would", in.short(s.what))
			continue
		}
		backup, err := s.do()
		if err != nil {
			return fmt.Errorf("could not %s: %w", in.short(s.what), err)
		}
		fmt.Fprintln(in.Out, "  done:", in.short(s.what))
		if backup != "" {
			fmt.Fprintln(in.Out, "        the old one is at", in.short(backup))
		}
	}
	return nil
}

// welcome describes the defaults, and names the entry's flags: they can narrow all
// of it, and some may be left from an earlier install.
func (in *Installer) welcome(title string, args []string) {
	started := ""
	if len(args) > 0 {
		started = ", started with " + in.short(strings.Join(args, " "))
	}
	command := "paddock"
	if !slices.Contains(filepath.SplitList(os.Getenv("PATH")), filepath.Dir(in.link())) {
		command = in.short(in.link())
	}
	fmt.Fprintf(in.Out, `
%[1]s now has Paddock%[4]s.

By default that is a terminal, files and office documents on this machine, with no dialogs for ordinary work.
Commands run in a kernel sandbox that keeps them from your credentials and start-up files. Every call is
logged, and changes can be undone.

Not protected by default: commands can read and change your other files, use the network, and push
with git as you. %[2]s can narrow each of these. To leave the sandbox, the model must ask you.

Next: start %[1]s again, and ask it "what is Paddock's status?". %[3]s doctor checks the set-up.
`, title, in.short(in.Config.Path), command, started)
}
