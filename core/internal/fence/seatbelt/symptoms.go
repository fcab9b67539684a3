package seatbelt

import "github.com/paddock-mcp/paddock/core/internal/fence"

func symptoms() []fence.Symptom {
	return []fence.Symptom{{
		Clues:  append(cannotStart("security"), "failed to get: -50", "failed to store: -50", "seckeychain", "keychain cannot be found"),
		Advice: "the fence probably closed the Keychain, which looks like bad credentials; ask the user to run the step that signs in",
	}, {
		Clues:  cannotStart("ps", "top", "sudo", "su", "crontab", "at", "traceroute"),
		Advice: "setuid programs such as ps and top cannot start in the fence; session_list shows the running jobs",
	}, {
		Clues:  append(cannotStart("open"), "lsopenurlswithrole() failed with error -54", "domain=nsosstatuserrordomain code=-54"),
		Advice: "fenced commands cannot open apps, files or URLs; the open tool can",
	}, {
		Clues:  cannotStart("osascript", "automator", "shortcuts", "pbcopy", "pbpaste", "defaults", "screencapture", "launchctl", "tccutil"),
		Advice: "fenced commands cannot script apps, or reach the clipboard, the screen, preferences or launchd; show the user the command",
	}, {
		Clues:  []string{"resource deadlock avoided"},
		Advice: "a file is probably only in the cloud; ask the user to download it in Finder",
	}}
}

// cannotStart spells a refused exec of each program, as zsh, bash and env do.
func cannotStart(programs ...string) (clues []string) {
	for _, p := range programs {
		clues = append(clues, "operation not permitted: "+p+"\n", "/"+p+": operation not permitted", " "+p+": operation not permitted")
	}
	return clues
}
