package host

import (
	"context"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// Services answers the requests of one call. Its zero value answers none, so a
// plugin can ask only for what was added with the Serve methods. Handlers may
// run concurrently, and their context ends with the call.
type Services struct {
	handlers map[string]func(context.Context, []byte) ([]byte, error)
}

// Files answers the file methods of sdk.Call.
type Files interface {
	Resolve(ctx context.Context, path string) (sdk.PathInfo, error)
	Tree(ctx context.Context, path string) (Tree, error)
	Lock(ctx context.Context, paths []string) error
	Check(ctx context.Context, changes []sdk.Change) error
	Prepare(ctx context.Context, steps []Step) (Prepared, error)
}

// A Step is a change that a plugin is about to make.
type Step struct {
	sdk.Change
	// SHA256, unless empty, is the digest of the whole file that it writes. After a
	// kill, that tells the plugin's work from what someone has done since.
	SHA256 string `json:"sha256,omitempty"`
}

// Changes gives the changes of some steps.
func Changes(steps []Step) []sdk.Change {
	changes := make([]sdk.Change, len(steps))
	for i, step := range steps {
		changes[i] = step.Change
	}
	return changes
}

// ServeFiles lets the plugin ask f.
func (s *Services) ServeFiles(f Files) {
	handle(s, wire.OpResolve, f.Resolve)
	handle(s, wire.OpTree, f.Tree)
	handle(s, wire.OpLock, yesOrNo(f.Lock))
	handle(s, wire.OpCheck, yesOrNo(f.Check))
	handle(s, wire.OpPrepare, f.Prepare)
}

// Documents answers the document methods of sdk.Call.
type Documents interface {
	ReadDocument(context.Context, sdk.ReadRequest) (sdk.Excerpt, error)
	ComposeDocument(context.Context, sdk.WriteRequest) ([]byte, error)
	EditDocument(context.Context, sdk.EditRequest) (sdk.Edited, error)
}

// ServeDocuments lets the plugin ask d.
func (s *Services) ServeDocuments(d Documents) {
	handle(s, wire.OpReadDocument, d.ReadDocument)
	handle(s, wire.OpWriteDocument, d.ComposeDocument)
	handle(s, wire.OpEditDocument, d.EditDocument)
}

// Machine answers sdk.Call's questions about programs and the network.
type Machine interface {
	FindProgram(ctx context.Context, name string) (string, error)
	CheckHost(ctx context.Context, host string) error
}

// ServeMachine lets the plugin ask m.
func (s *Services) ServeMachine(m Machine) {
	handle(s, wire.OpFindProgram, m.FindProgram)
	handle(s, wire.OpCheckHost, yesOrNo(m.CheckHost))
}

// Notes collects what the plugins of one call add to its reply. The zero value is empty.
type Notes struct {
	mu    sync.Mutex
	texts []string
}

// ServeNotes lets the plugin add to n.
func (s *Services) ServeNotes(n *Notes) {
	handle(s, wire.OpNote, yesOrNo(func(_ context.Context, text string) error {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.texts = append(n.texts, text)
		return nil
	}))
}

// After gives a reply's text with the notes on lines of their own.
func (n *Notes) After(text string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return strings.Join(append([]string{text}, n.texts...), "\n")
}

func handle[Request, Reply any](s *Services, op string, answer func(context.Context, Request) (Reply, error)) {
	if s.handlers == nil {
		s.handlers = map[string]func(context.Context, []byte) ([]byte, error){}
	}
	s.handlers[op] = func(ctx context.Context, body []byte) ([]byte, error) {
		request, err := wire.Decode[Request](body)
		if err != nil {
			return nil, sdk.Errorf(sdk.InvalidArgument, "a malformed %s request: %v", op, err)
		}
		reply, err := answer(ctx, request)
		if err != nil {
			return nil, err
		}
		return wire.Encode(reply)
	}
}

// yesOrNo adapts an answer that is only an error, or none, for handle.
func yesOrNo[Request any](answer func(context.Context, Request) error) func(context.Context, Request) (wire.Nothing, error) {
	return func(ctx context.Context, request Request) (wire.Nothing, error) {
		return wire.Nothing{}, answer(ctx, request)
	}
}

func (s *Services) answer(ctx context.Context, request *wire.Request) *wire.Reply {
	body, err := s.run(ctx, request)
	if e := sdk.AsError(err); e != nil {
		return &wire.Reply{Id: request.GetId(), Error: wire.NewError(string(e.Code), e.Message, e.Hint, e.Rule)}
	}
	return &wire.Reply{Id: request.GetId(), Body: body}
}

func (s *Services) run(ctx context.Context, request *wire.Request) (body []byte, err error) {
	handler := s.handlers[request.GetOp()]
	if handler == nil {
		return nil, sdk.Errorf(sdk.Unsupported, "the request %q is unknown, or not open to a plugin with this access", request.GetOp())
	}
	defer func() {
		if r := recover(); r != nil {
			err = sdk.Errorf(sdk.Internal, "the request %q panicked: %v", request.GetOp(), r)
		}
	}()
	return handler(ctx, request.GetBody())
}
