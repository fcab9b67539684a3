package cmdrules

import (
	"context"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

// FuzzJudge checks that no text breaks the analysis, hides a command that comes before it, or is
// refused when it is only quoted data.
func FuzzJudge(f *testing.F) {
	for _, seed := range []string{
		"a | b && c $(d) `e` <(f) ${g:-h} $((1+i)) {j,k} > l", "cat <<E\n$(a)\nE", "env -S 'a b' xargs -I{} sh -c {}",
		"for i (a b) c *(e:'d':)", "f() { f | f & }", "x=(a [1]=b); declare -a y=z; [[ a -eq b ]]", "find -exec a {} +",
		"if a; then case b in c) ${(e)d:h};; esac", "printf '%s' $'\\x41' | bash -so x",
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	rules := map[bool]*Rules{
		false: newRules(Settings{Shell: "bash", Ask: []string{"^never$"}}),
		true:  newRules(Settings{Shell: "zsh"}),
	}
	f.Fuzz(func(t *testing.T, text string, zsh bool) {
		r := rules[zsh]
		for _, v := range []Verdict{r.Judge(text, home), r.JudgeTyped(text, home), r.JudgeArgv(strings.Fields(text), home)} {
			if v.Decision != Allow && (v.Rule == "" || v.Reason == "") {
				t.Errorf("no grounds: %+v", v)
			}
		}
		if v := r.Judge("sudo ls\n"+text, home); v.Decision != Refuse {
			t.Errorf("sudo is hidden by what follows it: %v", v)
		}
		if quoted, err := syntax.Quote(text, syntax.LangBash); err == nil && len(text) < 10000 {
			if v := r.Judge("echo "+quoted, home); v.Decision != Allow {
				t.Errorf("quoted text is refused: %v", v)
			}
		}
	})
}

// TestAllowListAgreesWithRealShells runs random lines that the list lets through, and checks that
// none reaches the function `mark`. The lines can name no program and write no file.
func TestAllowListAgreesWithRealShells(t *testing.T) {
	tokens := []string{
		"echo ", "echo ", "mark", " mark ", ";mark;", "$(mark)", "`mark`", "\nmark\n", "'", "'", `"`, `"`, `\`, `\`, "`", " ", " ", "\n", "\r", "\t",
		";", "|", "&&", "#", " #", "$", "$(", "(", ")", ")", "${x:-", "${x#", "${x/", "{", "}", "}", "$((", "))", "$[", "[", "]", "$'", `$"`,
		"<<E\n", "<<'E'\n", "<<-E\n", "\nE\n", "E", "<<<", "*(", "e:", ":", "+", ",", "=", "!", "$_", "x", "1", "\\\n",
	}
	count := 10000 // PADDOCK_TEST_LINES asks for a longer search
	if n, err := strconv.Atoi(os.Getenv("PADDOCK_TEST_LINES")); err == nil {
		count = n
	}
	for _, name := range []string{"bash", "zsh"} {
		t.Run(name, func(t *testing.T) {
			shell, err := exec.LookPath(name)
			if err != nil {
				t.Skipf("%s is not installed", name)
			}
			r, random := newRules(Settings{Shell: shell, Allow: []string{`^echo( |$)`}}), rand.New(rand.NewPCG(1, 2))
			var passed []string
			for range count {
				line := "echo "
				for range 2 + random.IntN(7) {
					line += tokens[random.IntN(len(tokens))]
				}
				if strings.Contains(line, "mark") && r.Judge(line, home).Decision == Allow {
					passed = append(passed, line)
				}
			}
			if len(passed) < count/100 {
				t.Fatalf("only %d lines passed, which proves little", len(passed))
			}
			const control = "echo $(mark)"
			marked := linesThatMark(t, shell, append(passed, control))
			if len(marked) != 1 || marked[0] != control {
				t.Errorf("of %d lines, these ran mark, where only the last should: %q", len(passed)+1, marked)
			}
		})
	}
}

func linesThatMark(t *testing.T, shell string, lines []string) (marked []string) {
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	const driver = `mark() { echo "$n" >> log; }; n=0
		while IFS= read -r -d '' line; do (eval "$line") < /dev/null; n=$((n + 1)); done`
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, shell, "-c", driver)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + dir, "HOME=" + dir}
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\x00") + "\x00")
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
	numbers, err := os.ReadFile(log)
	if err != nil {
		t.Fatal(err)
	}
	for number := range strings.FieldsSeq(string(numbers)) {
		n, _ := strconv.Atoi(number)
		marked = append(marked, lines[n])
	}
	return marked
}
