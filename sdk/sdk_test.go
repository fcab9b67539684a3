package sdk_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/internal/wire"
	"github.com/paddock-mcp/paddock/sdk/sdktest"
)

type none struct{}

// serve starts a plugin whose one tool, try_it, is handler.
func serve[Out any](t *testing.T, effect sdk.Effect, files sdktest.Files, handler func(context.Context, *sdk.Call) (Out, error)) *sdktest.Client {
	tool := sdk.NewTool("try_it", "Try it.", effect, func(ctx context.Context, c *sdk.Call, _ none) (Out, error) { return handler(ctx, c) })
	return sdktest.Start(t, &sdk.Plugin{Name: "try", Needs: sdk.Needs{Write: true}, Tools: []sdk.Tool{tool}}, files)
}

func TestOutputsBecomeText(t *testing.T) {
	type point struct{ Label string }
	for want, client := range map[string]*sdktest.Client{
		"plain":           serve(t, sdk.ReadOnly, nil, func(context.Context, *sdk.Call) (string, error) { return "plain", nil }),
		"no error":        serve(t, sdk.ReadOnly, nil, func(context.Context, *sdk.Call) (string, error) { return "no error", sdk.AsError(nil) }),
		"42":              serve(t, sdk.ReadOnly, nil, func(context.Context, *sdk.Call) (int, error) { return 42, nil }),
		`{"Label":"<a>"}`: serve(t, sdk.ReadOnly, nil, func(context.Context, *sdk.Call) (point, error) { return point{"<a>"}, nil }),
	} {
		if got, err := client.Call("try_it", nil); err != nil || got.Text != want {
			t.Errorf("got %q, %v; want %q", got.Text, err, want)
		}
	}
}

func TestARefusalKeepsItsIdentityBothWays(t *testing.T) {
	client := serve(t, sdk.ReadOnly, sdktest.Files{"secret/key": "x"}, func(ctx context.Context, c *sdk.Call) (string, error) {
		_, err := c.ReadFile(ctx, "secret/key")
		if !errors.Is(err, sdk.Refused) || !errors.Is(err, fs.ErrPermission) {
			return "", sdk.Errorf(sdk.Internal, "the plugin saw %v", err)
		}
		return "", fmt.Errorf("counting: %w", err)
	})
	client.Denied = []string{"secret"}
	_, err := client.Call("try_it", nil)
	if e, ok := errors.AsType[*sdk.Error](err); !ok || e.Code != sdk.Refused || e.Rule != "deny_paths" || !strings.HasPrefix(e.Message, "counting: ") {
		t.Errorf("got %#v", err)
	}
}

func TestAPanicFailsOneCall(t *testing.T) {
	calls := 0
	client := serve(t, sdk.ReadOnly, nil, func(context.Context, *sdk.Call) (int, error) {
		if calls++; calls == 1 {
			panic("bad \xff byte")
		}
		return calls, nil
	})
	if _, err := client.Call("try_it", nil); !errors.Is(err, sdk.Internal) {
		t.Errorf("the first call gave %v", err)
	}
	if got, err := client.Call("try_it", nil); err != nil || got.Text != "2" {
		t.Errorf("the second call gave %q, %v", got.Text, err)
	}
}

func TestCancellationAndProgressCross(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	client := serve(t, sdk.ReadOnly, nil, func(ctx context.Context, c *sdk.Call) (string, error) {
		defer close(stopped)
		c.Progress("half way")
		_, _ = c.Resolve(ctx, ".") // answered after the progress was read
		cancel()
		<-ctx.Done()
		return "", ctx.Err()
	})
	if _, err := client.CallContext(ctx, "try_it", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-stopped
	if got := client.Progress(); !slices.Equal(got, []string{"half way"}) {
		t.Errorf("the progress was %q", got)
	}
}

func TestAuthorityEndsWithTheCall(t *testing.T) {
	kept := make(chan *sdk.Call, 1)
	client := serve(t, sdk.Destructive, nil, func(_ context.Context, c *sdk.Call) (string, error) {
		kept <- c
		return "", nil
	})
	if _, err := client.Call("try_it", nil); err != nil {
		t.Fatal(err)
	}
	if err := (<-kept).WriteFile(t.Context(), "late", nil); !errors.Is(err, sdk.Unavailable) {
		t.Errorf("a write after the call gave %v", err)
	}
}

func TestOnlyAToolThatSaysSoMayWrite(t *testing.T) {
	write := func(ctx context.Context, c *sdk.Call) (string, error) {
		return "", c.WriteFile(ctx, "a", []byte("new"))
	}
	reader := serve(t, sdk.ReadOnly, sdktest.Files{"a": "old"}, write)
	if _, err := reader.Call("try_it", nil); !errors.Is(err, sdk.Refused) || reader.File("a") != "old" {
		t.Errorf("a read-only tool got %v", err)
	}
	writer := serve(t, sdk.Destructive, sdktest.Files{"a": "old"}, write)
	if _, err := writer.Call("try_it", nil); err != nil || writer.File("a") != "new" {
		t.Errorf("a destructive tool got %v", err)
	}
}

func TestOpenTurnsDownAllButRegularFiles(t *testing.T) {
	client := serve(t, sdk.ReadOnly, sdktest.Files{"dir/a": ""}, func(ctx context.Context, c *sdk.Call) (codes []sdk.Code, _ error) {
		for _, name := range []string{"fifo", "dir", "missing", "dir/a/b"} {
			_, err := c.Open(ctx, name)
			codes = append(codes, sdk.AsError(err).Code)
		}
		return codes, nil
	})
	if err := syscall.Mkfifo(client.Path("fifo"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := client.Call("try_it", nil); err != nil || got.Text != `["unsupported","invalid_argument","not_found","not_found"]` {
		t.Errorf("got %s, %v", got.Text, err)
	}
}

func TestMessagesMayPassGRPCsDefaultLimit(t *testing.T) {
	type input struct {
		Content string `json:"content" jsonschema:"anything"`
	}
	echo := sdk.NewTool("big_echo", "Echo.", sdk.ReadOnly, func(_ context.Context, _ *sdk.Call, in input) (string, error) { return in.Content, nil })
	big := strings.Repeat("x", 5<<20)
	got, err := sdktest.Start(t, &sdk.Plugin{Name: "big", Tools: []sdk.Tool{echo}}, nil).Call("big_echo", sdktest.Args{"content": big})
	if err != nil || got.Text != big {
		t.Errorf("got %d bytes, %v", len(got.Text), err)
	}
}

func TestAnInvalidPluginIsRefusedWithTheReason(t *testing.T) {
	nothing := func(context.Context, *sdk.Call, none) (string, error) { return "", nil }
	good := sdk.NewTool("p_a", "Doc.", sdk.ReadOnly, nothing)
	type reserved struct {
		Why string `json:"why" jsonschema:"w"`
	}
	type undescribed struct{ A string }
	type spaced struct {
		A string `json:"a b" jsonschema:"a"`
	}
	type nested struct {
		spaced `json:"inner"`
	}
	read := func(context.Context, *sdk.Call, sdk.ReadRequest) (sdk.Excerpt, error) { return sdk.Excerpt{}, nil }
	for want, p := range map[string]sdk.Plugin{
		"plugin name":    {Name: "P", Tools: []sdk.Tool{good}},
		"no tool":        {Name: "p"},
		"declared twice": {Name: "p", Tools: []sdk.Tool{good, good}},
		`start with "q_`: {Name: "q", Tools: []sdk.Tool{good}},
		"its name":       {Name: "p", Tools: []sdk.Tool{{}}},
		"description":    {Name: "p", Tools: []sdk.Tool{sdk.NewTool("p_a", " ", sdk.ReadOnly, nothing)}},
		"effect":         {Name: "p", Tools: []sdk.Tool{sdk.NewTool("p_a", "Doc.", 0, nothing)}},
		"leave":          {Name: "p", Tools: []sdk.Tool{sdk.NewTool("p_a", "Doc.", sdk.Destructive, nothing, sdk.MayLeaveSandbox())}},
		"reserved":       {Name: "p", Tools: []sdk.Tool{sdk.NewTool("p_a", "Doc.", sdk.ReadOnly, func(context.Context, *sdk.Call, reserved) (int, error) { return 0, nil })}},
		"jsonschema tag": {Name: "p", Tools: []sdk.Tool{sdk.NewTool("p_a", "Doc.", sdk.ReadOnly, func(context.Context, *sdk.Call, undescribed) (int, error) { return 0, nil })}},
		"ASCII":          {Name: "p", Tools: []sdk.Tool{sdk.NewTool("p_a", "Doc.", sdk.ReadOnly, func(context.Context, *sdk.Call, spaced) (int, error) { return 0, nil })}},
		"embedded":       {Name: "p", Tools: []sdk.Tool{sdk.NewTool("p_a", "Doc.", sdk.ReadOnly, func(context.Context, *sdk.Call, nested) (int, error) { return 0, nil })}},
		"256 KB":         {Name: "p", Tools: []sdk.Tool{sdk.NewTool("p_a", strings.Repeat("x", 1<<20), sdk.ReadOnly, nothing)}},
		"needs Read":     {Name: "p", Formats: []sdk.Format{{Name: "f", Extensions: []string{".f"}, Read: read}}},
		"not a dot":      {Name: "p", Needs: sdk.Needs{Read: true}, Formats: []sdk.Format{{Name: "f", Extensions: []string{"F"}, Read: read}}},
	} {
		if _, err := wire.Serve(&p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAsErrorCodesTheSystemsErrors(t *testing.T) {
	for err, want := range map[error]sdk.Code{
		&os.PathError{Op: "open", Err: syscall.ENOENT}: sdk.NotFound,
		&os.LinkError{Op: "link", Err: syscall.EEXIST}: sdk.AlreadyExists,
		syscall.EACCES:                    sdk.PermissionMissing,
		syscall.ENOSPC:                    sdk.Unavailable,
		context.DeadlineExceeded:          sdk.Timeout,
		fmt.Errorf("x: %w", sdk.Conflict): sdk.Conflict,
		errors.New("anything"):            sdk.Internal,
		&sdk.Error{Code: "made_up"}:       sdk.Internal,
	} {
		if got := sdk.AsError(err).Code; got != want {
			t.Errorf("%v has the code %s, want %s", err, got, want)
		}
	}
}

func TestWrapLinesLosesNothingAndFitsEachLine(t *testing.T) {
	words, unbroken := strings.Repeat("wörd ", 999)+"end", strings.Repeat("é", 2*sdk.MaxLine+1)
	for text, glue := range map[string]string{words: " ", unbroken: ""} {
		lines := sdk.WrapLines(text + "\r\n")
		if len(lines) != 3 || strings.Join(lines, glue) != text {
			t.Errorf("%d lines that do not add up", len(lines))
		}
		for _, line := range lines {
			if n := len([]rune(line)); n > sdk.MaxLine {
				t.Errorf("a line of %d characters", n)
			}
		}
	}
}

func TestExcerpt(t *testing.T) {
	for request, want := range map[sdk.ReadRequest]string{
		{}:                     "1 [a b c]",
		{Offset: 2, Limit: 1}:  "2 [b]",
		{Offset: -2}:           "2 [b c]",
		{Offset: -9, Limit: 2}: "1 [a b]",
		{Offset: 9}:            "9 []",
	} {
		if e := request.Excerpt([]string{"a", "b", "c"}); fmt.Sprint(e.First, e.Lines) != want || e.Total != 3 {
			t.Errorf("%+v gives %+v, want %s", request, e, want)
		}
	}
}

func TestAWriteFollowsADanglingLink(t *testing.T) {
	client := serve(t, sdk.Destructive, nil, func(ctx context.Context, c *sdk.Call) (string, error) {
		return "", c.WriteFile(ctx, "link", []byte("text"))
	})
	if err := os.Symlink("target", client.Path("link")); err != nil {
		t.Fatal(err)
	}
	if _, err := client.Call("try_it", nil); err != nil || client.File("target") != "text" {
		t.Errorf("got %v", err)
	}
}
