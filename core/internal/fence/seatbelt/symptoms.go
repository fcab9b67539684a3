package seatbelt

import "github.com/paddock-mcp/paddock/core/internal/fence"

func symptoms() []fence.Symptom {
	return []fence.Symptom{{
		Clues:  append(cannotStart("security"), "failed to get: -50", "failed to store: -50", "seckeychain", "keychain cannot be found"),
		Advice: "the fence probably closed the Keychain, which looks like bad credentials; ask the user to run the step that signs in",
	}, {
		Guard: fence.GuardKeychain,
		Clues: []string{" -9808", "(-9808", "=-9808", "errsslbadcert", "bad certificate format"},
		Advice: "Apple's Secure Transport probably failed because the fence closed the Keychain; fetch with git or curl instead " +
			`(for cargo, set CARGO_NET_GIT_FETCH_WITH_CLI=true), or the user can add "keychain" to except_guards, which opens the Keychain`,
	}, {
		Guard: fence.GuardClones,
		Clues: []string{"failed copying files from cache to destination", "(clonefileat"},
		Advice: "the fence probably refused to clone a folder; run bun install --backend=copyfile, " +
			`or the user can add "clones" to except_guards`,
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
