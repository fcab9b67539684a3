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
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/rules"
	"github.com/paddock-mcp/paddock/core/internal/fence/linux/thread"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// An Inner is a thread that waits in the inner layer, with its broker serving.
// What it starts inherits the layer.
type Inner struct {
	plan    *fence.Plan
	broker  *broker.Broker
	command chan *exec.Cmd
	result  chan error
}

// Prepare builds the inner layer, which needs no knowledge of the program.
// [Enter] must have succeeded.
func Prepare(plan *fence.Plan, observer fence.Observer) (*Inner, error) {
	abi := entered
	if abi == 0 {
		return nil, errors.New("the launcher has not entered its own Landlock layer")
	}
	paths := policy.Compile(plan.Paths)
	decide := rules.New(plan, paths, observer)
	b, err := broker.New(broker.Config{
		Policy: decide, MakingFolder: decide.MakingFolder,
		SocketRecord: plan.SocketRecord, OtherRecords: plan.NarrowerRecords, UnrecordedSockets: plan.SocketDir,
	})
	if err != nil {
		return nil, err
	}
	layer, err := innerLayer(abi, plan, paths)
	if err != nil {
		return nil, err
	}
	defer layer.Close()

	in := &Inner{plan: plan, broker: b, command: make(chan *exec.Cmd), result: make(chan error)}
	thread.Go(func() {
		err := in.confineThread(abi, layer)
		if in.result <- err; err == nil {
			in.result <- (<-in.command).Start()
		}
	})
	if err := <-in.result; err != nil {
		return nil, err
	}
	return in, nil
}

func (in *Inner) confineThread(abi landlock.ABI, layer landlock.Layer) error {
	if err := layer.ApplyToThread(); err != nil {
		return err
	}
	program := filter.New(filter.Options{
		Brokered: broker.Calls(0), BrokerPID: os.Getpid(), Signals: !abi.Scopes(),
		Network: in.plan.Network, Proxied: in.plan.Proxied(),
		NoPrograms: in.plan.NoPrograms, FastReads: in.plan.NoPrograms, Appends: !in.plan.NoPrograms,
		RestartAfterChild: !in.plan.NoPrograms,
	})
	killable := abi.Refers() // both came with Linux 5.19
	listener, err := program.Install(killable)
	if killable && errors.Is(err, unix.EINVAL) { // Landlock was backported
		killable = false
		listener, err = program.Install(killable)
	}
	if err != nil {
		return listenerError(err)
	}
	return in.broker.Serve(listener, killable)
}

// Start starts cmd in the layer, whose process tree is then served in the
// background. It may be called once. If this process ends first, every file
// call of what is left fails.
func (in *Inner) Start(cmd *exec.Cmd) error {
	// A descriptor that the MCP client leaked would come down to the command, unjudged.
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return filteredOut("close_range", err)
	}
	in.broker.AdoptTerminals(stdio(cmd))
	// Root cannot chown without its capabilities, and tar would fail on trying.
	if os.Geteuid() == 0 && !slices.ContainsFunc(cmd.Env, func(v string) bool { return strings.HasPrefix(v, "TAR_OPTIONS=") }) {
		cmd.Env = append(cmd.Environ(), "TAR_OPTIONS=--no-same-owner")
	}
	defer keepBrokerSchedulable()()
	in.command <- cmd
	return <-in.result
}

// Settle completes the writes that wait to be vetted.
func (in *Inner) Settle() { in.broker.Settle() }

// keepBrokerSchedulable lets the broker answer the calls that the child makes up to its
// exec. The forking thread keeps its processor and cannot be stopped until then, so the
// broker needs another, and no garbage collection may begin.
func keepBrokerSchedulable() (done func()) {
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
		case name == "/dev", name == "/proc", paths.InSettings(name), paths.Check(policy.Read, name) != nil:
			// The broker has rules of its own for the first two, and any setting may become a credential.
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
