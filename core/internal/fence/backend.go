package fence

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A Backend is one kernel's way of enforcing a [Plan]. The rest of the core
// asks what it can do, and never which system this is.
type Backend struct {
	Capabilities

	// Enter confines the launcher itself to the plan's roots and the folders in
	// own, where the kernel allows it. It may start the launcher again, and does
	// nothing the second time.
	Enter func(plan *Plan, own []string) error
	// Prepare does all that can be done before the program is known. The
	// launcher must stay for as long as any of the program's descendants runs.
	Prepare func(*Plan, ProgramInfo, Observer) (Starter, error)
	// Settle completes the writes that the prepared program's processes have finished.
	Settle func()
	// Features describes the kernel's mechanisms and the fallbacks in use.
	Features func() []string

	// The rest is nil unless CompilesProfile is set.

	// Rejects describes each regex that the plan needs and the system cannot
	// compile. It is slow, and is meant for after a failure.
	Rejects func(context.Context, *Plan) []string
	// ProfileSize is the length of the plan's profile, in bytes.
	ProfileSize func(*Plan) int
}

// ProgramInfo is what a back end must be told of a program ahead of its start.
type ProgramInfo struct {
	// Program is its path. Only a plan with NoPrograms needs it.
	Program string
	// Terminal is its controlling terminal, if it is to have one.
	Terminal *os.File
}

// A Starter starts one program in the fence, in a session of its own. The Cmd's
// streams must be files, and it may have one extra file.
type Starter func(*exec.Cmd) error

// Capabilities are the ways in which back ends differ, as data.
type Capabilities struct {
	// SeesChanges says that the [Observer] hears of each change before it is
	// made. Otherwise undo needs a checkpoint.
	SeesChanges bool
	// ReportsDenials says that the [Observer] hears of each refused file
	// operation. Otherwise refusals are guessed from a command's output.
	ReportsDenials bool
	// JudgesFiles says that each file is looked at as it is opened, and a redacted one
	// served in its place. Otherwise a plan lists what a survey found.
	JudgesFiles bool
	// VetsGit says that git's config is inspected as it is written.
	VetsGit bool
	// DistinguishesMkdir says that making a folder can be told from moving one in.
	DistinguishesMkdir bool
	// DistinguishesLoopback says that loopback can be told from the machine's other addresses.
	DistinguishesLoopback bool
	// DropsRoot says that root has none of its special rights in the fence.
	DropsRoot bool
	// CompilesProfile says that entering the fence takes long enough to be worth
	// doing ahead, even for a command that may never come.
	CompilesProfile bool

	// Guards are the protections that not every release of the system has.
	Guards []Guard
	// Workarounds holds, as NAME=value, the variables that let common tools work
	// under a guard. The user's own value wins.
	Workarounds map[Guard][]string
	// BarredPrograms cannot be started in the fence. The self-test tries them.
	BarredPrograms []string

	// Symptoms explain what programs print when a part of the fence that
	// reports nothing has stopped them. Their advice is for the model.
	Symptoms []Symptom
	// StartFaults explain why the fence could not be entered, for the user. The
	// first that matches counts.
	StartFaults []Symptom
}

// A Symptom is some text that gives a cause away, and what to do about that.
type Symptom struct {
	Clues  []string // in lower case; any one will do
	Advice string
	// Guard, if set, is the only cause, so the advice is wrong where it is off.
	Guard Guard
}

// ShowsIn reports whether text, which is in lower case, holds one of the clues.
func (s Symptom) ShowsIn(text string) bool {
	return slices.ContainsFunc(s.Clues, func(clue string) bool { return strings.Contains(text, clue) })
}
