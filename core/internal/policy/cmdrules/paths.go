package cmdrules

import (
	"path"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules/scan"
)

const (
	maxPathLen    = 4096
	maxNamedPaths = 10000
)

var (
	// talkers open none of their arguments.
	talkers = []string{"echo", "printf", "print", ":", "true", "basename", "dirname", "export", "declare", "local", "[[", "let"}
	// searchers take a pattern or a program as their first operand.
	searchers = []string{"grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "jq"}
	// countOptions are the searchers' options that take a number.
	countOptions = []string{"-A", "-B", "-C", "-m"}
	// textOptions take a pattern or a message.
	textOptions = []string{
		"-name", "-iname", "-path", "-ipath", "-regex", "--include", "--exclude", "--exclude-dir", "--glob", "--ignore",
		"--regexp", "--message", "--grep", "--author", "--committer", "--format", "--pretty", "--title", "--body", "--search",
	}
	// gitTextOptions are the letters of the options that take a pattern or a message, by git's command.
	gitTextOptions = map[string]string{
		"log": "SGI", "show": "SGI", "diff": "SGI", "whatchanged": "SGI", "reflog": "SGI", "rev-list": "SG", "format-patch": "SGI",
		"diff-tree": "SGI", "stash": "SGm", "commit": "m", "commit-tree": "m", "tag": "m", "merge": "m", "notes": "m", "grep": "e",
	}
)

func (r *Rules) deniedPath(c scan.Command) *Verdict {
	if r.paths == nil {
		return nil
	}
	for _, word := range pathWords(c) {
		name := absolute(r.expandHome(word.Text), c.Dir)
		if name == "" {
			continue
		}
		if class, rule := r.paths.Classify(name); class != policy.Denied || rule.Key != policy.KeyDenyPaths {
			continue
		}
		// It may be a link to a file that has been granted.
		denied := r.paths.Check(policy.Read, policy.Real(name))
		if denied == nil {
			continue
		}
		if slices.ContainsFunc(c.Redirects, func(to scan.Redirect) bool { return to.Target.Text == word.Text && strings.Contains(to.Op, ">") }) {
			denied.Op = policy.Write
		}
		return &Verdict{Rule: denied.Rule.String(), Reason: "the argument " + scan.Brief(name) + " is a denied path", Denied: denied}
	}
	return nil
}

// pathWords picks the words that a command may open, leaving out those known to be mere text.
func pathWords(c scan.Command) []scan.Word {
	var words []scan.Word
	for _, redirect := range c.Redirects {
		if !strings.HasSuffix(redirect.Op, "&") || strings.Trim(redirect.Target.Text, "-0123456789") != "" {
			words = append(words, redirect.Target)
		}
	}
	program := c.Program()
	if slices.Contains(talkers, program) {
		return words
	}
	args, textLetters := c.Args(), ""
	if i := gitCommand(args); program == "git" && i < len(args) {
		if textLetters = gitTextOptions[args[i].Text]; args[i].Text == "grep" {
			program = "grep"
		}
		words, args = append(words, optionValues(args[:i])...), args[i+1:]
	}
	awaitsPattern, previous := slices.Contains(searchers, program), ""
	for _, arg := range args {
		text, option := arg.Text, previous
		previous = text
		if name, value, ok := strings.Cut(text, "="); ok && !strings.Contains(name, "/") { // --file=x, if=x
			arg.Text, option = value, name
		} else if strings.HasPrefix(text, "-") {
			continue
		}
		switch {
		case slices.Contains(textOptions, option), endsInOption(option, textLetters):
			awaitsPattern = awaitsPattern && option != "--regexp" && option != "-e"
		case awaitsPattern && slices.Contains(countOptions, option) && strings.Trim(text, "0123456789") == "":
		case awaitsPattern && !strings.HasPrefix(text, "-"):
			if awaitsPattern = false; option == "-f" {
				words = append(words, arg)
			}
		default:
			arg.Text = strings.TrimPrefix(strings.TrimPrefix(arg.Text, "file://"), filePrefix(program))
			words = append(words, arg)
		}
	}
	return words
}

// gitCommand finds git's command among its arguments.
func gitCommand(args []scan.Word) int {
	i := 0
	for ; i < len(args) && strings.HasPrefix(args[i].Text, "-"); i++ {
		if slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace"}, args[i].Text) {
			i++
		}
	}
	return i
}

// optionValues gives the values of options, whether they follow "=" or stand alone.
func optionValues(options []scan.Word) []scan.Word {
	var values []scan.Word
	for _, word := range options {
		if _, value, ok := strings.Cut(word.Text, "="); ok {
			word.Text = value
		}
		if !strings.HasPrefix(word.Text, "-") {
			values = append(values, word)
		}
	}
	return values
}

// endsInOption reports whether word is a run of short options, such as -am, whose last is one of letters.
func endsInOption(word, letters string) bool {
	return len(word) > 1 && word[0] == '-' && word[1] != '-' && strings.IndexAny(word, letters) == len(word)-1
}

// filePrefix is how the program marks an argument as a file to read.
func filePrefix(program string) string {
	if program == "curl" {
		return "@"
	}
	return ""
}

// expandHome expands a ~ that the shell left alone, since many programs do so themselves.
func (r *Rules) expandHome(name string) string {
	if strings.HasPrefix(name, "~/") {
		return r.env.Home + name[1:]
	}
	return name
}

// absolute returns the clean path that name has in dir, or "" if it has none that is known.
func absolute(name, dir string) string {
	switch {
	case name == "" || len(name) > maxPathLen || strings.ContainsAny(name, "\n\x00"):
		return ""
	case path.IsAbs(name):
		return path.Clean(name)
	case dir == "":
		return ""
	}
	return path.Join(dir, name)
}
