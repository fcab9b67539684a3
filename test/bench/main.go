// Command bench measures Paddock beside the floors (bash, cat, rg) and, on
// request, beside two unsandboxed MCP servers. The fence, the log and undo stay
// on. Contenders take turns, so that a busy moment hits them all alike.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/test/rig"
)

// contender takes one sample, in the race's unit.
type contender struct {
	name   string
	sample func() float64
}

// race is one row of the table.
type race struct {
	title  string
	unit   string
	rounds int
	ours   func() float64
	// rivals with no sample are absent. The ratio is to the first that is there.
	rivals []contender
}

func main() {
	withPeers := flag.Bool("peers", false, "also install and measure two servers from npm (Linux; needs node and unshare)")
	only := flag.String("only", "", "run just the rows whose title holds this")
	flag.Parse()
	rig.Standalone(func(t testing.TB) {
		f := newField(t, *withPeers)
		fmt.Printf("%s/%s, %d cores\n\n| Median | Paddock | Beside it | Ratio |\n|---|---|---|---|\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
		for _, r := range f.races() {
			if strings.Contains(r.title, *only) {
				fmt.Println(r.run())
			}
		}
	})
}

func (r race) run() string {
	all := append([]contender{{sample: r.ours}}, slices.DeleteFunc(r.rivals, func(c contender) bool { return c.sample == nil })...)
	samples := make([][]float64, len(all))
	for round := range r.rounds + 1 {
		for i, c := range all {
			if value := c.sample(); round > 0 { // the first round warms up
				samples[i] = append(samples[i], value)
			}
		}
	}
	ours, ratio := median(samples[0]), ""
	var beside []string
	for i, c := range all[1:] {
		theirs := median(samples[i+1])
		beside = append(beside, c.name+" "+figure(theirs, r.unit))
		if i == 0 {
			ratio = fmt.Sprintf("%.2fx", ours/theirs)
		}
	}
	return fmt.Sprintf("| %s | %s | %s | %s |", r.title, figure(ours, r.unit), strings.Join(beside, "; "), ratio)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

func figure(value float64, unit string) string {
	switch {
	case value >= 100:
		return fmt.Sprintf("%.0f %s", value, unit)
	case value >= 2:
		return fmt.Sprintf("%.1f %s", value, unit)
	}
	return fmt.Sprintf("%.2f %s", value, unit)
}

// timed returns how long do takes, in milliseconds.
func timed(do func()) float64 {
	began := time.Now()
	do()
	return float64(time.Since(began)) / float64(time.Millisecond)
}
