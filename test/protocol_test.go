package test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock-mcp/paddock/test/rig"
)

// The oldest and the newest revision of MCP.
var revisions = []string{"2024-11-05", "2026-07-28"}

// official connects the official Go SDK's client, which shares no code with the server's library.
func official(t *testing.T, m *rig.Machine, revision string, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "official", Version: "1"}, options)
	transport := &mcp.CommandTransport{Command: m.Command(context.Background(), filepath.Join(m.Bin, "paddock"))}
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	rig.Must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != revision {
		t.Fatalf("agreed on %s, want %s", got, revision)
	}
	return session
}

func officialCall(t *testing.T, session *mcp.ClientSession, tool string, args rig.Args) string {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	rig.Must(t, err)
	if result.StructuredContent != nil {
		t.Errorf("%s gave structured content", tool)
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func TestTheOfficialClientDoesRealWork(t *testing.T) {
	t.Parallel()
	for _, revision := range revisions {
		t.Run(revision, func(t *testing.T) {
			m := rig.New(t)
			m.Put("app/test.sh", "test \"$(cat answer)\" = 42 && echo passed\n")
			m.Put("app/answer", "41\n")
			session := official(t, m, revision, nil)
			if tools, err := session.ListTools(t.Context(), nil); err != nil || tools.Tools[0].Name != "run" {
				t.Fatalf("tools/list gave %v, %v", tools, err)
			}
			for _, step := range []struct {
				tool string
				args rig.Args
				want string
			}{
				{"run", rig.Args{"command": "sh test.sh", "cwd": "app"}, "; exit 1;"},
				{"read_file", rig.Args{"path": "app/answer"}, "1\t41"},
				{"edit_file", rig.Args{"path": "app/answer", "old_string": "41", "new_string": "42"}, "+42"},
				{"run", rig.Args{"command": "sh test.sh", "cwd": "app"}, "passed"},
				{"read_file", rig.Args{"path": "~/.ssh/id_standin"}, "refused: "},
				{"no_such_tool", nil, "not_found: "},
			} {
				if got := officialCall(t, session, step.tool, step.args); !strings.Contains(got, step.want) {
					t.Fatalf("%s gave %q, want %q in it", step.tool, got, step.want)
				}
			}
			if starts := m.Audit("start"); len(starts) != 6 || starts[5].Client != "official" {
				t.Errorf("the log has %+v", starts)
			}
		})
	}
}

func TestPromptsStandInForTokensAndApprovals(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{"2025-11-25", revisions[1]} {
		t.Run(revision, func(t *testing.T) {
			m := rig.New(t)
			m.Configure("profile = \"standard\"\nelicitation = true\n[commands]\nask = [\"^touch\"]\n")
			var asked atomic.Int32
			session := official(t, m, revision, &mcp.ClientOptions{
				ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					asked.Add(1)
					for _, action := range []string{"accept", "decline"} {
						if strings.Contains(request.Params.Message, "touch "+action) {
							return &mcp.ElicitResult{Action: action}, nil
						}
					}
					return &mcp.ElicitResult{Action: "cancel"}, nil
				},
			})
			if got := officialCall(t, session, "run", rig.Args{"command": "touch accept"}); !m.Exists("accept") || asked.Load() != 2 {
				t.Errorf("after %d questions: %s", asked.Load(), got)
			}
			before, large := asked.Load(), rig.Args{"path": "large", "content": strings.Repeat("x", 2<<20)}
			if got := officialCall(t, session, "write_file", large); asked.Load() != before || !strings.HasPrefix(got, "confirmation_required: ") {
				t.Errorf("a call too large to show gave %s", got)
			}
			for name, want := range map[string]string{"decline": "refused: ", "cancel": "confirmation_required: "} {
				if got := officialCall(t, session, "run", rig.Args{"command": "touch " + name}); m.Exists(name) || !strings.HasPrefix(got, want) {
					t.Errorf("on %s: %s", name, got)
				}
			}
		})
	}
}

func TestAnAnswerCountsOnlyForItsOwnQuestion(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("profile = \"standard\"\nelicitation = true\n")
	s := m.Attach(m.Command(context.Background(), filepath.Join(m.Bin, "paddock")))
	write := func(name, state string) (next string) {
		var result struct{ RequestState string }
		s.Send("tools/call", rig.Args{
			"name": "write_file", "arguments": rig.Args{"path": name, "content": "x", "mode": "append"},
			"requestState": state, "inputResponses": rig.Args{"allow": rig.Args{"action": "accept"}},
			"_meta": rig.Args{
				"io.modelcontextprotocol/protocolVersion":    revisions[1],
				"io.modelcontextprotocol/clientCapabilities": rig.Args{"elicitation": rig.Args{}},
			},
		}).Result(&result)
		return result.RequestState
	}
	write("other", write("asked", "made-up"))
	m.Lacks("asked", "other")
	state := write("asked", "")
	write("asked", state)
	write("asked", state)
	m.Holds("asked", "x")
}

func TestRevisionsAreEchoedAndTheRulesStated(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	for sent, want := range map[string]string{"2025-03-26": "2025-03-26", "1999-01-01": "2025-11-25"} {
		greeting := m.Attach(m.Command(context.Background(), filepath.Join(m.Bin, "paddock"))).Initialize(sent)
		if greeting.ProtocolVersion != want || !strings.Contains(greeting.Instructions, m.Home) || !strings.Contains(greeting.Instructions, "bash") {
			t.Errorf("%s got %+v", sent, greeting)
		}
	}
}

func TestBadLinesDoNotEndTheServer(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	for _, line := range []string{"prose", `{"jsonrpc":`, "", "\xff", "7", "[]", `{"jsonrpc":"2.0","id":"x","method":"tools/call","params":3}`} {
		s.WriteLine(line)
	}
	huge := strings.Repeat("x", 17<<20)
	s.Call("write_file", rig.Args{"path": "huge", "content": huge}).Fails("too_large")
	if message, _ := s.Send("ping", rig.Args{"padding": huge}).Try(); message.Error == nil || !strings.HasPrefix(message.Error.Message, "too_large") {
		t.Errorf("an oversized ping got %+v", message)
	}
	s.Call("write_file", rig.Args{"path": "small", "content": json.RawMessage(`{"z":1,"a":2}`)}).OK()
	m.Holds("small", "{\n  \"z\": 1,\n  \"a\": 2\n}\n")
	m.Lacks("huge")
	if ends := m.Audit("end"); !slices.ContainsFunc(ends, func(r rig.Record) bool { return r.Tool == "write_file" && r.Code == "too_large" }) {
		t.Errorf("the oversized call is not among %+v", ends)
	}
}

func TestProgressComesWhenAskedForAndBeforeTheResult(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	isProgress := func(message rig.Message) bool {
		return strings.Contains(string(message.Params), `"progressToken":"mine"`)
	}
	call := s.Send("tools/call", rig.Args{
		"name": "run", "arguments": rig.Args{"command": "until [ -e go ]; do echo waiting; sleep 0.1; done"},
		"_meta": rig.Args{"progressToken": "mine"},
	})
	rig.Eventually(t, "progress", func() bool { return slices.ContainsFunc(s.Others(), isProgress) })
	m.Put("go", "")
	call.Wait().Exits(0)
	sent := len(s.Others())
	s.Run("sleep 0.3").Exits(0)
	if late := s.Others()[sent:]; len(late) > 0 {
		t.Errorf("after the result came %s", late[0].Params)
	}
}

func TestTheLogReadsACallAsTheToolDoes(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Start()
	for _, arguments := range []any{
		`{"command": "true ` + strings.Repeat("x", 20_000) + `; echo last", "why": "7"}`,
		json.RawMessage(`{"command": "true", "wh\u0079": "7"}`),
		rig.Args{"command": "true", "why": 7},
	} {
		s.Send("tools/call", rig.Args{"name": "run", "arguments": arguments}).Wait().Exits(0)
	}
	for _, start := range m.Audit("start") {
		if start.Why != "7" {
			t.Errorf("the reason was logged as %q", start.Why)
		}
	}
	if !strings.Contains(m.Get(m.State+"/audit.jsonl"), "echo last") {
		t.Error("the end of the long command is not in the log")
	}
	s.Send("tools/call", rig.Args{"name": 3}).Try()
	if ends := m.Audit("end"); len(ends) != 4 || ends[3].Code != "invalid_argument" {
		t.Errorf("after a call that cannot be read, the log has %+v", ends)
	}
}

func TestABatchIsAnsweredInOneArray(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	s := m.Attach(m.Command(context.Background(), filepath.Join(m.Bin, "paddock")))
	s.Initialize("2025-03-26")
	s.WriteLine(`[{"jsonrpc":"2.0","id":"a","method":"ping"},{"jsonrpc":"2.0","method":"notifications/initialized"},{"jsonrpc":2.0,"id":7,"method":"ping"},` +
		`{"jsonrpc":"2.0","id":"b","method":"tools/call","params":{"name":"run","arguments":{"command":"echo $((6*7))"}}}]`)
	rig.Eventually(t, "the batch's reply", func() bool { return len(s.Others()) > 0 })
	replies := map[string]rig.Message{}
	for _, reply := range s.Others()[0].Batch {
		replies[string(reply.ID)] = reply
	}
	if len(replies) != 3 || replies[`"a"`].Result == nil || !strings.Contains(string(replies[`"b"`].Result), "42") || replies["null"].Error == nil {
		t.Errorf("got %+v", s.Others())
	}
}

func TestNoFormGoesToAClientThatOnlyOpensLinks(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("profile = \"standard\"\nelicitation = true\n")
	s := m.Attach(m.Command(context.Background(), filepath.Join(m.Bin, "paddock")))
	s.Send("initialize", rig.Args{
		"protocolVersion": "2025-11-25", "capabilities": rig.Args{"elicitation": rig.Args{"url": rig.Args{}}},
		"clientInfo": rig.Args{"name": "rig", "version": "1"},
	}).Result(&struct{}{})
	s.Run("touch ran").Fails("confirmation_required")
	if others := s.Others(); len(others) > 0 {
		t.Errorf("the server sent %+v", others)
	}
}
