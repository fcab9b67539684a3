package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/test/rig"
)

// againstBare times a script through run and in a bare shell by turns, so that
// a busy machine slows both, and reports the medians. reset is not timed.
func againstBare(b *testing.B, m *rig.Machine, script, reset string) {
	s := m.Start()
	s.Run(script).Exits(0)
	var fenced, bare []time.Duration
	timed := func(samples *[]time.Duration, run func()) {
		if reset != "" {
			m.Sh(reset)
		}
		start := time.Now()
		run()
		*samples = append(*samples, time.Since(start))
	}
	for b.Loop() {
		timed(&fenced, func() { s.Run(script).Exits(0) })
		timed(&bare, func() { rig.Must(b, m.Command(b.Context(), "bash", "-c", script).Run()) })
	}
	median := func(samples []time.Duration) float64 {
		slices.Sort(samples)
		return samples[len(samples)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(bare), "bare-ms")
	b.ReportMetric(median(fenced)-median(bare), "added-ms")
	b.ReportMetric(median(fenced)/median(bare), "x-bare")
}

func BenchmarkFenceEcho(b *testing.B) { againstBare(b, rig.New(b), "echo hi", "") }

func BenchmarkFenceBuild(b *testing.B) {
	rig.NeedProgram(b, "cc")
	m := rig.New(b)
	for i := range 10 {
		var code strings.Builder
		code.WriteString("#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n")
		for j := range 20 {
			fmt.Fprintf(&code, "int f%d_%d(char *s) { int n = 0; while (*s) n += strlen(s++) * %[2]d; return printf(\"%%d\", n); }\n", i, j)
		}
		m.Put(fmt.Sprintf("app/f%d.c", i), code.String())
	}
	m.Put("app/main.c", "int main(void) { return 0; }\n")
	againstBare(b, m, "cd app && cc -O2 -c *.c && cc *.o -o app", "rm app/*.o app/app")
}
