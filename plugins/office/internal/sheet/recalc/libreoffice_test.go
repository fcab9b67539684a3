package recalc

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/calc"
)

// A trial is a formula, and one that means the same to LibreOffice.
type trial struct{ template, ours, theirs string }

var (
	placeholder  = regexp.MustCompile(`‹([a-z]+)\d?›`)
	functionName = regexp.MustCompile(`([A-Z][A-Z0-9.]*)\(`)
)

// trials fills each template of testdata/libreoffice.txt at random, so many times.
func trials(t *testing.T, random *rand.Rand, times int) (all []trial) {
	pools := map[string][]string{}
	draw := func(name string) string {
		if name == "decimal" {
			return strconv.FormatFloat(random.NormFloat64()*300, 'f', random.IntN(4), 64)
		}
		if name == "serial" {
			return strconv.Itoa(43800 + random.IntN(3000))
		}
		return pools[name][random.IntN(len(pools[name]))]
	}
	for _, line := range lines(t, "libreoffice.txt") {
		if name, pool, ok := strings.Cut(line, ": "); ok && !strings.ContainsAny(name, "(‹") {
			pools[name] = strings.Split(pool, " | ")
			continue
		}
		for _, template := range variants(line) {
			for range times {
				filled := template
				for placeholder.MatchString(filled) {
					name := placeholder.FindStringSubmatch(filled)
					filled = strings.ReplaceAll(filled, name[0], draw(name[1]))
				}
				ours, theirs, differs := strings.Cut(filled, " ⇒ ")
				if !differs {
					theirs = ours
				}
				if all = append(all, trial{template, ours, theirs}); filled == template {
					break
				}
			}
		}
	}
	return all
}

// variants turns "A B → @(1)" into A(1) and B(1).
func variants(line string) (templates []string) {
	names, template, ok := strings.Cut(line, " → ")
	if !ok {
		return []string{line}
	}
	for name := range strings.FieldsSeq(names) {
		templates = append(templates, strings.ReplaceAll(template, "@", name))
	}
	return templates
}

// sameInLibreOffice allows for two differences. It has no booleans apart from the
// numbers 1 and 0, and errors of its own, which it saves as whichever is nearest.
func sameInLibreOffice(ours, theirs book.Value, text string) bool {
	if ours.Kind == book.Error {
		return theirs.Kind == book.Error
	}
	for _, v := range []*book.Value{&ours, &theirs} {
		if v.Kind == book.Bool {
			v.Kind = book.Number
		}
	}
	return agree(ours, theirs, text)
}

// convert has LibreOffice calculate workbooks, all in one run.
func convert(t *testing.T, workbooks [][]byte) (calculated []*book.Book) {
	program, err := exec.LookPath("soffice")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("LibreOffice is not installed")
	}
	dir := t.TempDir()
	args := []string{"-env:UserInstallation=file://" + dir + "/profile", "--headless", "--convert-to", "xlsx", "--outdir", dir + "/out"}
	for i, data := range workbooks {
		args = append(args, filepath.Join(dir, fmt.Sprint(i, ".xlsx")))
		if err := os.WriteFile(args[len(args)-1], data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(os.Environ(), "HOME="+dir, "LC_ALL=en_US.UTF-8")
	output, err := cmd.CombinedOutput()
	for i := range workbooks {
		data, readErr := os.ReadFile(filepath.Join(dir, "out", fmt.Sprint(i, ".xlsx")))
		if readErr != nil {
			t.Fatalf("%v, %v\n%s", err, readErr, output)
		}
		b, _ := open(t, data)
		calculated = append(calculated, b)
	}
	return calculated
}

// TestResultsAreThoseOfLibreOffice also sees to it that every function is held by
// results that are neither errors nor stale. PADDOCK_SEED chooses other arguments.
func TestResultsAreThoseOfLibreOffice(t *testing.T) {
	seed, _ := strconv.ParseUint(os.Getenv("PADDOCK_SEED"), 10, 64)
	random := rand.New(rand.NewPCG(seed, 1))
	sets := [][]trial{trials(t, random, 30), trials(t, random, 6)} // for the date systems of 1900 and 1904
	var workbooks [][]byte
	var outcomes []Outcome
	name := func(i int) string { return fmt.Sprint("Z", 20+i) }
	for n, set := range sets {
		f, edits := ledger(), cells{}
		f.from1904 = n == 1
		for i, trial := range set {
			edits[name(i)] = "=" + trial.ours
		}
		outcomes = append(outcomes, f.after(t, edits))
		_, scope := open(t, f.zip())
		for i, trial := range set {
			text, isArray := strings.CutPrefix(trial.theirs, "array ")
			stored, err := scope.Store(text, place(name(i)))
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			if f.sheets[0][name(i)] = "=" + stored; isArray {
				f.sheets[0][name(i)] = `><f t="array" ref="` + name(i) + `">` + book.Escape(stored) + "</f>"
			}
		}
		workbooks = append(workbooks, f.zip())
	}

	held, templates := map[string]bool{}, map[string]bool{}
	total, stale := 0, 0
	for n, b := range convert(t, workbooks) {
		for i, trial := range sets[n] {
			at := place(name(i))
			ours, theirs := outcomes[n].Results[at], b.Sheets[0].Cell(at.Ref).Value()
			templates[trial.template] = templates[trial.template] || ours.Kind != book.None && ours.Kind != book.Error
			switch total++; {
			case ours.Kind == book.None:
				stale++
			case !sameInLibreOffice(ours, theirs, trial.ours):
				t.Errorf("%s gives %s, and in LibreOffice %s (1904: %t)", trial.ours, spelled(ours), spelled(theirs), n == 1)
			case ours.Kind != book.Error:
				for _, m := range functionName.FindAllStringSubmatch(trial.ours, -1) {
					held[m[1]] = true
				}
			}
		}
	}
	for template, gaveValue := range templates {
		if !gaveValue {
			t.Errorf("%s never gives a value", template)
		}
	}
	if loose := slices.DeleteFunc(calc.Functions(), func(name string) bool { return held[name] }); len(loose) > 0 {
		t.Errorf("nothing holds %v", loose)
	}
	if t.Logf("%d formulas, %d stale, %d functions", total, stale, len(calc.Functions())); stale > total/100 {
		t.Error("too many are stale")
	}
}
