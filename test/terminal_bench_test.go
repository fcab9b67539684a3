package test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/test/rig"
)

// BenchmarkRunEcho is a trivial command from client to reply, beside a bare shell.
func BenchmarkRunEcho(b *testing.B) {
	m := rig.New(b)
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			m.Sh("echo hi")
		}
	})
	s := m.Start()
	s.Run("true").Exits(0)
	b.Run("fenced", func(b *testing.B) {
		for b.Loop() {
			s.Run("echo hi").Exits(0)
		}
	})
}

// BenchmarkRun50AtOnce also checks that none of them loses its output.
func BenchmarkRun50AtOnce(b *testing.B) {
	s := rig.New(b).Start()
	s.Run("true").Exits(0)
	for b.Loop() {
		var calls []*rig.Pending
		for n := range 50 {
			calls = append(calls, s.Begin("run", rig.Args{"command": fmt.Sprint("echo ", n)}))
		}
		for n, call := range calls {
			call.Wait().Exits(0).Has(fmt.Sprintf("\n\n%d\n", n))
		}
	}
}

// BenchmarkRun500MB compares a flood of output with a pipe to cat. It then
// measures Paddock's memory, and another call, during a flood.
func BenchmarkRun500MB(b *testing.B) {
	const flood = "yes $(seq -s, 30) | head -c 500000000"
	m := rig.New(b)
	s := m.Start()
	s.Run("true").Exits(0)
	var bare, ours time.Duration
	for b.Loop() {
		began := time.Now()
		m.Sh(flood + " | cat > /dev/null")
		bare += time.Since(began)
		began = time.Now()
		s.Run(flood).Exits(0)
		ours += time.Since(began)
	}
	b.ReportMetric(float64(ours.Milliseconds())/float64(b.N), "ms/flood")
	b.ReportMetric(ours.Seconds()/bare.Seconds(), "x-cat")

	endless := s.Begin("run", rig.Args{"command": flood + "; touch half; yes"})
	defer endless.Cancel()
	rig.Eventually(b, "the flood", func() bool { return m.Exists("half") })
	began := time.Now()
	s.Run("echo hi").Exits(0)
	b.ReportMetric(time.Since(began).Seconds()*1000, "ms/other-call")
	pids := strconv.Itoa(s.Process.Pid)
	for _, p := range s.Descendants() {
		if strings.Contains(p.Command, "paddock") {
			pids += "," + strconv.Itoa(p.PID)
		}
	}
	kilobytes := 0
	for word := range strings.FieldsSeq(m.Sh("ps -o rss= -p " + pids)) {
		n, _ := strconv.Atoi(word)
		kilobytes += n
	}
	b.ReportMetric(float64(kilobytes)/1024, "MB-resident")
}

// BenchmarkUntil is the time from a session's output to the reply that waited for it.
func BenchmarkUntil(b *testing.B) {
	m := withTmux(b)
	rig.Must(b, syscall.Mkfifo(m.Path("fifo"), 0o600))
	fifo, err := os.OpenFile(m.Path("fifo"), os.O_RDWR, 0)
	rig.Must(b, err)
	defer fifo.Close()
	s := m.Start()
	tty{s, "log"}.start(rig.Args{"command": "cat fifo", "wait_s": 0}).OK()
	var late time.Duration
	for b.Loop() {
		call := s.Begin("session_read", rig.Args{"name": "log", "until": "^READY$", "wait_s": 40})
		time.Sleep(100 * time.Millisecond)
		printed := time.Now()
		_, err := fifo.WriteString("READY\n")
		rig.Must(b, err)
		call.Wait().Lacks(unmatched)
		late += time.Since(printed)
	}
	b.ReportMetric(late.Seconds()*1000/float64(b.N), "ms-late")
}
