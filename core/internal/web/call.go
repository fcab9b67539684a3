package web

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/sdk"
)

// readCall reads {"tool": …, "args": …}. What is wrong with it becomes the request's Fault.
func readCall(request *http.Request, client string) dispatch.Request {
	var call struct {
		Tool string          `json:"tool"`
		Args json.RawMessage `json:"args"`
	}
	body, err := io.ReadAll(io.LimitReader(request.Body, dispatch.MaxRequest+1))
	if err == nil && len(body) > dispatch.MaxRequest {
		err = dispatch.ErrTooLarge
	} else if err = errors.Join(err, json.Unmarshal(body, &call)); err != nil {
		err = sdk.Errorf(sdk.InvalidArgument, "the call is not valid: %v", err).WithHint(`send one JSON object: {"tool": "…", "args": {…}}`)
	}
	return dispatch.Request{Tool: call.Tool, Arguments: call.Args, Fault: err, Client: client}
}
