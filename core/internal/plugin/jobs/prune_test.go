package jobs

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/paddock-mcp/paddock/core/internal/job"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPruneKeepsLiveAndRecentRecords(t *testing.T) {
	rec := recorder{stateDir: t.TempDir(), log: hclog.NewNullLogger()}
	root := jobsFolder(rec.stateDir)
	add := func(events ...job.Event) job.Record {
		record, err := job.Create(root, "", job.Launch{})
		check(t, err)
		check(t, record.Describe(&job.Meta{Created: time.Now()}))
		log, err := record.OpenLog()
		check(t, err)
		defer log.Close()
		check(t, log.Add(events...))
		check(t, record.Update(func(l *job.Ledger) error {
			l.Audited, l.Settled = true, true
			return nil
		}))
		return record
	}
	live := add(job.Event{Kind: job.Started})
	check(t, live.Attend(func() {}))
	var ended []job.Record
	for range keepRecords + 5 {
		ended = append(ended, add(job.Event{Kind: job.Started}, job.Event{Kind: job.Ended}))
	}
	halfMade, newer := job.Record(filepath.Join(root, "run-0000.a")), job.Record(filepath.Join(root, "run-0001.b"))
	check(t, os.Mkdir(string(halfMade), 0o700))
	check(t, os.Mkdir(string(newer), 0o700))
	check(t, os.WriteFile(newer.Path("job.json"), []byte(`{"v":99}`), 0o600))

	expect := func(after time.Duration, kept map[job.Record]bool) {
		t.Helper()
		rec.prune(time.Now().Add(after))
		for record, want := range kept {
			if _, err := os.Stat(string(record)); (err == nil) != want {
				t.Errorf("after %v, %s: kept = %v", after, record.ID(), !want)
			}
		}
	}
	expect(0, map[job.Record]bool{ended[0]: true, halfMade: true})
	expect(time.Hour, map[job.Record]bool{ended[4]: false, ended[5]: true, halfMade: false})
	expect(keepFor+time.Hour, map[job.Record]bool{ended[len(ended)-1]: false, live: true, newer: true})
}
