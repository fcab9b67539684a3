package prompt

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// script is fixed: all that it shows comes as arguments, which are never parsed.
// They are the title, the text, the seconds to wait and the buttons. The dialog
// gives up by itself, so that a killed server leaves none behind.
var script = []string{
	`on run argv`,
	`display dialog (item 2 of argv) with title (item 1 of argv) buttons (items 4 thru -1 of argv) ` +
		`default button "Deny" with icon caution giving up after ((item 3 of argv) as integer)`,
	`end run`,
}

// A dialog is shown by osascript, and answers through a pipe of its own. The
// fence lets no process start osascript or script another program.
type dialog struct{ osascript string }

func (d dialog) Ask(ctx context.Context, q Question) Answer {
	p := q.layOut(room{lines: 24, characters: 1500})
	wait := time.Minute
	if deadline, ok := ctx.Deadline(); ok {
		wait = time.Until(deadline)
	}
	var args []string
	for _, line := range script {
		args = append(args, "-e", line)
	}
	args = append(args, "--", p.title, p.body, strconv.Itoa(int(wait.Seconds())+1))
	for _, button := range p.buttons {
		args = append(args, string(button))
	}
	cmd := exec.CommandContext(ctx, d.osascript, args...)
	cmd.Dir, cmd.WaitDelay = "/", 100*time.Millisecond
	reply, err := cmd.Output()
	if err != nil { // as where nobody is logged in, so that no window can show
		return Unanswered
	}
	// osascript prints the dialog's record: "button returned:Allow, gave up:false".
	label, _, _ := strings.Cut(strings.TrimPrefix(string(reply), "button returned:"), ",")
	return p.pressed(strings.TrimSpace(label))
}

func (dialog) Close() {}
