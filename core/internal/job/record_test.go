package job

import (
	"errors"
	"os"
	"reflect"
	"regexp"
	"sync"
	"testing"
)

func TestRecordFollowsAJob(t *testing.T) {
	meta := Meta{Command: "make"}
	r := must(Create(t.TempDir()+"/jobs", "", Launch{Command: Command{Argv: []string{"make"}}}))
	must(0, r.Describe(&meta))
	if !regexp.MustCompile(`^run-[0-9a-f]{4}$`).MatchString(meta.Name) || !reflect.DeepEqual(must(r.Meta()), meta) {
		t.Fatalf("stored %+v as %+v", meta, must(r.Meta()))
	}
	if r.Attended() || r.Stop() {
		t.Error("attended with no launcher")
	}
	stopped := make(chan bool)
	must(0, r.Attend(func() { stopped <- true }))
	if must(r.Launch()).Argv[0] != "make" || r.Claim() != nil || r.Claim() == nil {
		t.Error("the launch cannot be claimed exactly once")
	}
	if !r.Attended() || !r.Stop() || !<-stopped {
		t.Error("the launcher was not reached")
	}
}

// This is version 1 as released. It must stay readable.
func TestVersion1IsRead(t *testing.T) {
	r := Record(t.TempDir())
	for name, content := range map[string]string{
		"job.json": `{"v":1,"name":"dev","terminal":true,"call":"c1","tool":"session_start","dir":"/w","created":"2026-01-02T03:04:05Z","fence":"f"}`,
		"events.jsonl": `{"event":"started","at":"2026-01-02T03:04:05Z","pid":7,"pane":6}
{"event":"denied","at":"2026-01-02T03:04:06Z","denial":{"op":"write","target":"/w/.envrc","rule":{"key":"protected_writes"}}}
{"event":"from-a-later-release","at":"2026-01-02T03:04:06Z"}
{"event":"finished","at":"2026-01-02T03:04:07Z","status":4}
{"event":"entered","at":"2026-01-02T03:04:08Z"}
{"event":"exited","at":"2026-01-02T03:04:09Z"}
{"event":"ended","at":"2026-01-02T03:04:09Z"}
{"event":"torn`,
		"output": "PADSPL01\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x10\x02\x00\x00\x00\x00" +
			"\x03\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00hi\n",
	} {
		must(0, os.WriteFile(r.Path(name), []byte(content), 0o600))
	}
	if meta := must(r.Meta()); meta.Name != "dev" || !meta.Terminal || meta.Fence != "f" {
		t.Errorf("meta %+v", meta)
	}
	if s := must(r.State()); *s.Status != 4 || !s.Over() || s.Pane != 6 || s.Entered != 1 || len(s.Denials) != 1 {
		t.Errorf("state %+v", s)
	}
	spool := must(OpenSpool(r.Path(OutputFile)))
	defer spool.Close()
	if data, _, err := spool.Read(0, 10); string(data) != "hi\n" {
		t.Errorf("output %q, %v", data, err)
	}
}

func TestANewerRecordIsNotMisread(t *testing.T) {
	r := Record(t.TempDir())
	must(0, os.WriteFile(r.Path(metaFile), []byte(`{"v":2,"name":7}`), 0o600))
	if _, err := r.Meta(); !errors.Is(err, ErrNewer) {
		t.Errorf("got %v", err)
	}
}

func TestLedgerLosesNoUpdate(t *testing.T) {
	r := Record(t.TempDir())
	var updates sync.WaitGroup
	for range 30 {
		updates.Go(func() {
			must(0, r.Update(func(l *Ledger) error {
				l.Denials++
				return nil
			}))
		})
	}
	updates.Wait()
	if got := must(r.Ledger()).Denials; got != 30 {
		t.Errorf("counted %d of 30", got)
	}
}
