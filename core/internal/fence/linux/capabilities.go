package linux

import "github.com/paddock-mcp/paddock/core/internal/fence"

// Capabilities are those of Landlock with the broker.
func Capabilities() fence.Capabilities {
	return fence.Capabilities{
		SeesChanges: true, ReportsDenials: true, JudgesFiles: true, VetsGit: true, DistinguishesMkdir: true, DistinguishesLoopback: true, DropsRoot: true,
		Symptoms: []fence.Symptom{{
			Clues:  []string{"snap-confine", "need to run as root or suid", "is not a snap cgroup"},
			Advice: "this is a snap, whose own sandbox cannot start in the fence; use a build that is no snap, or show the user the command",
		}, {
			Clues:  []string{"bwrap: ", "ldconfig failed, exit status", "unable to allocate instance id"},
			Advice: "bubblewrap cannot start in the fence, and so no Flatpak can; use another build, turn the tool's own sandbox off, or show the user the command",
		}, {
			Clues:  []string{"no usable sandbox!", "failed to move to new namespace", "unshare failed: operation not permitted", "cannot clone: operation not permitted"},
			Advice: "other sandboxes and containers cannot start in the fence, so turn the tool's own off, as with --no-sandbox for Chromium",
		}, {
			Clues:  []string{`the "no new privileges" flag is set`},
			Advice: "setuid programs gain no privileges in the fence; show the user the command",
		}},
		StartFaults: []fence.Symptom{{
			Clues:  []string{"landlock"},
			Advice: "Use Linux 5.15 or later with Landlock on: add landlock to the kernel's lsm= parameter. In a container, allow the landlock system calls.",
		}, {
			Clues:  []string{"yama", "ptrace_scope"},
			Advice: "Set the sysctl kernel.yama.ptrace_scope to 0 or 1.",
		}, {
			Clues:  []string{"container"},
			Advice: "Give the container the SYS_PTRACE capability, or a seccomp profile that allows the call.",
		}, {
			Clues:  []string{"seccomp"},
			Advice: "Start Paddock outside other sandboxes, its own included, on Linux 5.15 or later. On WSL2, turn mirrored networking off.",
		}},
	}
}
