package approval

import (
	"errors"
	"os"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var plainWord = regexp.MustCompile(`^[A-Za-z0-9]+$`)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// later is another server on the same folder, some time on.
func later(s *Store, d time.Duration) *Store {
	return &Store{dir: s.dir, now: func() time.Time { return time.Now().Add(d) }}
}

func TestATokenWorksOnceForItsOwnCall(t *testing.T) {
	s := Open(t.TempDir())
	token := must(s.Issue("call"))
	switch {
	case !plainWord.MatchString(token):
		t.Errorf("token %q", token)
	case s.Redeem(token, "other"), s.Redeem("made-up", "call"), s.Redeem("", "call"), s.Take("call"):
		t.Error("a wrong pair was accepted")
	case later(s, TokenLife+time.Minute).Redeem(token, "call"):
		t.Error("an expired token was accepted")
	case !later(s, time.Minute).Redeem(token, "call"):
		t.Error("the right pair was refused")
	case s.Redeem(token, "call"):
		t.Error("the token worked twice")
	}
}

func TestAnApprovalWorksOnceForItsOwnCall(t *testing.T) {
	s := Open(t.TempDir())
	id := must(s.Request("call", "run", "touch x", "commands.ask"))
	if again := must(s.Request("call", "run", "touch x", "commands.ask")); again != id || !plainWord.MatchString(id) {
		t.Errorf("ids %q and %q", id, again)
	}
	if s.Take("call") || s.Redeem(id, "call") {
		t.Fatal("a request alone let the call run")
	}
	if pending := must(s.Pending()); len(pending) != 1 || pending[0].What != "touch x" {
		t.Errorf("pending: %+v", pending)
	}
	must(later(s, 30*time.Minute).Approve(id))
	switch {
	case len(must(s.Pending())) != 0:
		t.Error("an approved request is still pending")
	case s.Take("other"), later(s, 41*time.Minute).Take("call"):
		t.Error("another call, or a late one, was let through")
	case !later(s, 39*time.Minute).Take("call"):
		t.Error("the approved call was refused")
	case s.Take("call"):
		t.Error("the approval worked twice")
	}
	if _, err := s.Approve(id); !errors.Is(err, ErrUnknown) {
		t.Errorf("approving a used id: %v", err)
	}
}

func TestDenyWithdrawsAnApproval(t *testing.T) {
	s := Open(t.TempDir())
	id := must(s.Request("call", "run", "touch x", ""))
	must(s.Approve(id))
	if r := must(s.Deny(id)); r.What != "touch x" || s.Take("call") {
		t.Errorf("denied %+v, and the call may still run", r)
	}
}

func TestOneOfManyRacingServersWins(t *testing.T) {
	dir := t.TempDir()
	token := must(Open(dir).Issue("call"))
	must(Open(dir).Approve(must(Open(dir).Request("call", "run", "", ""))))
	var redeemed, taken atomic.Int32
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			if Open(dir).Redeem(token, "call") {
				redeemed.Add(1)
			}
			if Open(dir).Take("call") {
				taken.Add(1)
			}
		})
	}
	wg.Wait()
	if redeemed.Load() != 1 || taken.Load() != 1 {
		t.Errorf("redeemed %d times, taken %d times", redeemed.Load(), taken.Load())
	}
}

func TestTheFileStaysSmall(t *testing.T) {
	s := Open(t.TempDir())
	for i := range maxRequests + 3 {
		must(s.Request(strconv.Itoa(i), "run", "", ""))
	}
	if pending := must(s.Pending()); len(pending) != maxRequests || pending[0].Call != "3" {
		t.Errorf("%d requests, from %s", len(pending), pending[0].Call)
	}
	must(later(s, 2*RequestLife).Issue("call"))
	if pending := must(s.Pending()); len(pending) != 0 {
		t.Errorf("%d expired requests are still stored", len(pending))
	}
}

func TestStoredFormats(t *testing.T) {
	s := Open(t.TempDir())
	must(s.Issue("makes the folder"))
	put := func(text string) {
		if err := os.WriteFile(s.path(), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const approved = `"requests":[{"id":"a","call":"c","approved":true,"expires":"2999-01-01T00:00:00Z"}]`
	if put(`{"version":1,` + approved + `}`); !s.Take("c") {
		t.Error("version 1 was not read")
	}
	if put(`{"version":1,` + approved); s.Take("c") || !s.Redeem(must(s.Issue("c")), "c") {
		t.Error("a damaged file must grant nothing and block nothing")
	}
	put(`{"version":2,` + approved + `}`)
	if _, err := s.Issue("c"); err == nil || s.Take("c") {
		t.Error("a newer file was used")
	}
}
