// Package launcher is the body of paddock-fence, the small program that puts
// one process tree in the fence and stays with it until it has ended.
//
// It has these modes:
//
//	exec PARENT ARGV…   run ARGV with the launcher's own stdio; see [Command]
//	job PARENT DIR      run the job whose record is in DIR; see [JobCommand]
//	pane DIR            the same, as the program of a tmux pane; see [PaneArgs]
//	follow DIR          record a pane that someone else started; see [FollowArgs]
//	wait                become a program, inside Seatbelt; see [seatbelt.Wait]
//
// PARENT is the pid of the process that started the launcher. When it ends, so
// does the tree.
//
// The launcher starts for every command, so neither it nor what it imports may
// do work in init.
package launcher

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/paddock-mcp/paddock/core/internal/fence/seatbelt"
	"github.com/paddock-mcp/paddock/core/internal/job"
)

// StatusBroken is the launcher's exit status when it could not start the program.
const StatusBroken = 125

// Main runs the mode that args name, and returns the exit status.
func Main(args []string) int {
	status, err := run(args)
	if err != nil {
		fmt.Fprintln(os.Stderr, "paddock-fence:", err)
		return StatusBroken
	}
	return status
}

func run(args []string) (int, error) {
	if len(args) == 1 && args[0] == seatbelt.WaitMode {
		return 0, seatbelt.Wait()
	}
	if len(args) == 2 {
		switch record := job.Record(args[1]); args[0] {
		case "pane":
			return runPane(record)
		case "follow":
			return 0, runFollow(record)
		}
	}
	if len(args) >= 3 {
		switch parent, err := strconv.Atoi(args[1]); {
		case err != nil:
		case args[0] == "exec":
			return runExec(parent, args[2:])
		case args[0] == "job":
			return 0, runJob(parent, job.Record(args[2]))
		}
	}
	return 0, errors.New("this program is started by paddock, and is of no use alone")
}
