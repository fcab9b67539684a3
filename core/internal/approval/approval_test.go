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

	"github.com/paddock-mcp/paddock/core/internal/fence"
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

func request(s *Store, call, what string) (id string) {
	return must(s.Request(Request{Call: call, Tool: "run", What: what})).ID
}

func takes(s *Store, call string) bool {
	_, ok := s.Take(call)
	return ok
}

func TestATokenWorksOnceForItsOwnCall(t *testing.T) {
	s := Open(t.TempDir())
	token := must(s.Issue("call"))
	switch {
	case !plainWord.MatchString(token):
		t.Errorf("token %q", token)
	case s.Redeem(token, "other"), s.Redeem("made-up", "call"), s.Redeem("", "call"), takes(s, "call"):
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
	id := request(s, "call", "touch x")
	if again := request(s, "call", "touch x"); again != id || !plainWord.MatchString(id) {
		t.Errorf("ids %q and %q", id, again)
	}
	if takes(s, "call") || s.Redeem(id, "call") {
		t.Fatal("a request alone let the call run")
	}
	if pending := must(s.Pending()); len(pending) != 1 || pending[0].What != "touch x" {
		t.Errorf("pending: %+v", pending)
	}
	must(later(s, 30*time.Minute).Approve(id))
	switch {
	case len(must(s.Pending())) != 0:
		t.Error("an approved request is still pending")
	case takes(s, "other"), takes(later(s, 41*time.Minute), "call"):
		t.Error("another call, or a late one, was let through")
	case !takes(later(s, 39*time.Minute), "call"):
		t.Error("the approved call was refused")
	case takes(s, "call"):
		t.Error("the approval worked twice")
	}
	if _, err := s.Approve(id); !errors.Is(err, ErrUnknown) {
		t.Errorf("approving a used id: %v", err)
	}
}

func TestDenyWithdrawsAnApproval(t *testing.T) {
	s := Open(t.TempDir())
	id := request(s, "call", "touch x")
	must(s.Approve(id))
	if r := must(s.Deny(id)); r.What != "touch x" || takes(s, "call") {
		t.Errorf("denied %+v, and the call may still run", r)
	}
}

func TestOneOfManyRacingServersWins(t *testing.T) {
	dir := t.TempDir()
	token := must(Open(dir).Issue("call"))
	must(Open(dir).Approve(request(Open(dir), "call", "")))
	var redeemed, taken atomic.Int32
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			if Open(dir).Redeem(token, "call") {
				redeemed.Add(1)
			}
			if takes(Open(dir), "call") {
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
		request(s, strconv.Itoa(i), "")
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
	if put(`{"version":1,` + approved + `}`); !takes(s, "c") {
		t.Error("version 1 was not read")
	}
	if put(`{"version":1,` + approved); takes(s, "c") || !s.Redeem(must(s.Issue("c")), "c") {
		t.Error("a damaged file must grant nothing and block nothing")
	}
	put(`{"version":2,` + approved + `}`)
	if _, err := s.Issue("c"); err == nil || takes(s, "c") {
		t.Error("a newer file was used")
	}
}

func TestAGrantIsItsServersUntilItExpiresOrIsRevoked(t *testing.T) {
	s, access := Open(t.TempDir()), fence.Access{Write: []string{"/a"}}
	must(0, s.Give(Grant{ID: "timed", Access: access, Server: "one", Expires: time.Now().Add(time.Minute)}))
	standing := must(s.Always(must(s.Request(Request{Call: "c", Access: access})).ID)).ID
	one, two := s.View("one"), s.View("two")
	if len(one.InForce()) != 2 || len(two.InForce()) != 1 || len(must(s.Standing())) != 1 || takes(s, "c") {
		t.Fatalf("in force: %v and %v", one.InForce(), two.InForce())
	}
	s.now = later(s, 2*time.Minute).now
	if got := one.InForce(); len(got) != 1 || got[0].ID != standing {
		t.Errorf("after its time: %v", got)
	}
	if must(s.Revoke(standing)); len(one.InForce())+len(two.InForce()) != 0 {
		t.Error("a revoked grant is in force")
	}
	if _, err := s.Always(request(s, "call", "touch x")); !errors.Is(err, ErrOnlyOnce) {
		t.Errorf("a call was granted for good: %v", err)
	}
}

func TestADenialLastsTenMinutesWhateverTheWording(t *testing.T) {
	s, access := Open(t.TempDir()), fence.Access{Env: []string{"A"}}
	must(s.Deny(must(s.Request(Request{Call: "for 10", Access: access})).ID))
	reworded := Request{Call: "for 9", Access: access, Why: "please"}
	if !later(s, 9*time.Minute).Denied(reworded) || later(s, 11*time.Minute).Denied(reworded) || s.Denied(Request{Call: "other"}) {
		t.Error("the denial holds for the wrong time, or the wrong request")
	}
}
