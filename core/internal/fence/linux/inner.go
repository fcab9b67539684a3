//go:build linux

package linux

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/broker"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/filter"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/landlock"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/thread"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// Start starts cmd in the inner layer, and serves its process tree in the
// background. [Enter] must have succeeded. If this process ends first, every
// file call of what is left fails.
func Start(plan *fence.Plan, cmd *exec.Cmd, observer fence.Observer) error {
	abi := entered
	if abi == 0 {
		return errors.New("the launcher has not entered its own Landlock layer")
	}
	// A descriptor that the MCP client leaked would come down to the command, unjudged.
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return filteredOut("close_range", err)
	}
	paths := policy.Compile(plan.Paths)
	b, err := broker.New(plan, paths, observer, stdio(cmd))
	if err != nil {
		return err
	}
	layer, err := innerLayer(abi, plan, paths)
	if err != nil {
		return err
	}
	defer layer.Close()
	program := filter.New(filter.Options{
		Brokered: b.Calls(), BrokerPID: os.Getpid(), Signals: !abi.Scopes(),
		Network: plan.Network, Proxied: plan.Proxied(),
		NoPrograms: plan.NoPrograms, FastReads: plan.NoPrograms,
	})
	// Root cannot chown without its capabilities, and tar would fail on trying.
	if os.Geteuid() == 0 && !slices.ContainsFunc(cmd.Env, func(v string) bool { return strings.HasPrefix(v, "TAR_OPTIONS=") }) {
		cmd.Env = append(cmd.Environ(), "TAR_OPTIONS=--no-same-owner")
	}
	if plan.NoPrograms {
		defer keepRunning()()
	}
	return thread.Do(func() error {
		if err := layer.ApplyToThread(); err != nil {
			return err
		}
		killable := abi.Refers() // both came with Linux 5.19
		listener, err := program.Install(killable)
		if killable && errors.Is(err, unix.EINVAL) { // Landlock was backported
			killable = false
			listener, err = program.Install(killable)
		}
		if err != nil {
			return listenerError(err)
		}
		if err := b.Serve(listener, killable); err != nil {
			return err
		}
		return cmd.Start()
	})
}

// keepRunning lets the broker answer the first exec. The forking thread keeps
// its processor and cannot be stopped until then, so the broker needs another,
// and no garbage collection may begin.
func keepRunning() (done func()) {
	runtime.GOMAXPROCS(max(2, runtime.GOMAXPROCS(0)))
	percent := debug.SetGCPercent(-1)
	return func() { debug.SetGCPercent(percent) }
}

func stdio(cmd *exec.Cmd) (files []*os.File) {
	for _, stream := range []any{cmd.Stdin, cmd.Stdout, cmd.Stderr} {
		if f, ok := stream.(*os.File); ok {
			files = append(files, f)
		}
	}
	return files
}

func innerLayer(abi landlock.ABI, plan *fence.Plan, paths *policy.Paths) (landlock.Layer, error) {
	var reads landlock.Rights
	switch {
	case len(plan.Paths.Readable) > 0:
		reads = landlock.ReadFile | landlock.ReadDir
	case plan.NoPrograms:
		reads = landlock.ReadFile
	}
	layer, err := landlock.New(abi.Writes()|abi.Connects()|reads, abi.Scopes())
	if err != nil {
		return layer, err
	}
	// For TIOCGPTPEER, which opens the other end of a terminal that the caller
	// made. No open by name gets this far.
	err = layer.Grant("/dev/pts", landlock.WriteFile)
	if err == nil && reads != 0 {
		err = grantReads(layer, paths, reads)
	}
	return layer, err
}

// maxReadGrants bounds the work that large folders add to a plugin's start.
const maxReadGrants = 4096

// grantReads grants all that lies beside the way to each denied path, nearest
// the root first. What gets no grant, such as a name made later, can still be
// read through the broker.
func grantReads(layer landlock.Layer, paths *policy.Paths, reads landlock.Rights) error {
	spec := paths.Spec()
	var errs []error
	for _, name := range slices.Concat(spec.Private, spec.Programs) {
		errs = append(errs, layer.Grant(name, reads))
	}
	queue := slices.Clone(spec.Readable)
	for _, root := range queue {
		errs = append(errs, grantListing(layer, root))
	}
	if len(queue) == 0 {
		queue = []string{"/"}
	}
	for i := 0; i < min(len(queue), maxReadGrants); i++ {
		switch name := queue[i]; {
		case name == "/dev", name == "/proc", paths.Check(policy.Read, name) != nil:
			// The broker has rules of its own for the first two.
		case name != "/" && !paths.MayHoldDenied(name):
			errs = append(errs, layer.Grant(name, landlock.ReadFile))
		default:
			entries, _ := os.ReadDir(name)
			for _, entry := range entries {
				if entry.Type()&(fs.ModeSymlink|fs.ModeDevice) == 0 {
					queue = append(queue, filepath.Join(name, entry.Name()))
				}
			}
		}
	}
	return errors.Join(errs...)
}

func grantListing(layer landlock.Layer, root string) error {
	if info, err := os.Lstat(root); err != nil || !info.IsDir() {
		return nil
	}
	return layer.Grant(root, landlock.ReadDir)
}
