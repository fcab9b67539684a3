package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/paddock-mcp/paddock/core/internal/dispatch"
)

const (
	answerKey  = "allow"
	promptLife = 5 * time.Minute
)

// prompt puts one call's questions to the user.
//
// Before the protocol's 2026 revision the server asks and waits. Since then it
// answers the call with the question, and the client repeats the call with the
// answer. mcp-go does not tie that answer to a question, so the prompt waits here
// under a single-use key, and an answer counts only for the question stored in it.
type prompt struct {
	answers map[dispatch.Question]dispatch.Answer
	open    *dispatch.Question
}

func (p *prompt) ask(ctx context.Context, question dispatch.Question) dispatch.Answer {
	if !mcpserver.IsModernRequest(ctx) {
		result, err := mcpserver.ServerFromContext(ctx).RequestElicitation(ctx, mcp.ElicitationRequest{Params: form(question)})
		if err != nil {
			return dispatch.Unanswered
		}
		return answerIn(result)
	}
	answer, asked := p.answers[question]
	if !asked {
		p.open = &question
	}
	return answer
}

// prompts holds the prompts that wait for their call to be repeated.
type prompts struct {
	waiting sync.Map // from key to *prompt
}

// resume returns the prompt that a repeated call answers, or else a new one.
func (ps *prompts) resume(round mcp.MultiRoundTripParams) *prompt {
	stored, ok := ps.waiting.LoadAndDelete(round.RequestState)
	if !ok {
		return &prompt{answers: map[dispatch.Question]dispatch.Answer{}}
	}
	p := stored.(*prompt)
	p.answers[*p.open], p.open = answerIn(mcpserver.ElicitationResponse(round.InputResponses, answerKey)), nil
	return p
}

// suspend returns the result that asks p's open question, or nil if it has none.
func (ps *prompts) suspend(p *prompt) *mcp.CallToolResult {
	if p == nil || p.open == nil {
		return nil
	}
	key, question := rand.Text(), form(*p.open)
	ps.waiting.Store(key, p)
	time.AfterFunc(promptLife, func() { ps.waiting.Delete(key) })
	return mcpserver.NewInputRequestBuilder(key).Elicit(answerKey, question).ToolResult()
}

// showsForms reports whether a client declares forms. Naming no mode means forms.
func showsForms(declared *mcp.ElicitationCapability) bool {
	return declared != nil && (declared.Form != nil || declared.URL == nil)
}

// form has no fields: accepting it is the answer.
func form(question dispatch.Question) mcp.ElicitationParams {
	return mcp.ElicitationParams{Message: question.Text, RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`)}
}

func answerIn(result *mcp.ElicitationResult) dispatch.Answer {
	switch {
	case result == nil:
	case result.Action == mcp.ElicitationResponseActionAccept:
		return dispatch.Yes
	case result.Action == mcp.ElicitationResponseActionDecline:
		return dispatch.No
	}
	return dispatch.Unanswered
}
