package coretools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/core/internal/approval"
	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/sdk"
)

const (
	// maxItems keeps a request to what a person will read.
	maxItems = 20
	maxPath  = 4096
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,199}$`)

type accessInput struct {
	Read    []string `json:"read,omitempty" jsonschema:"Paths to read"`
	Write   []string `json:"write,omitempty" jsonschema:"Paths to change"`
	Env     []string `json:"env,omitempty" jsonschema:"Hidden variables' names"`
	Connect []string `json:"connect,omitempty" jsonschema:"Hosts or socket paths"`
	Minutes int      `json:"minutes,omitempty" jsonschema:"How long" default:"10" min:"1" max:"480"`
}

func accessTool() dispatch.Tool {
	tool := dispatch.NewTool("request_access", "Ask for access", "Ask the user to widen the fence by exactly this much, for later calls and new sessions.",
		sdk.Additive, requestAccess)
	tool.NeedsWhy = true
	return tool
}

func requestAccess(ctx context.Context, call *dispatch.Call, in accessInput) (string, error) {
	access, err := in.bind(call)
	if err != nil {
		return "", err
	}
	if _, err := call.Scope.Offers(access); err != nil {
		return "", err
	}
	grant, err := call.Grant(ctx, access, time.Duration(in.Minutes)*time.Minute)
	if err != nil {
		return "", err
	}
	term := "for good"
	if !grant.Standing() {
		term = fmt.Sprint("for ", time.Until(grant.Expires).Round(time.Second))
	}
	return fmt.Sprintf("granted %s (%s), to later calls and new sessions:\n%s", term, grant.ID, strings.Join(access.Lines(), "\n")), nil
}

// bind gives the access in the form that the person sees and the fence enforces:
// with real paths, so that a link which changes later changes nothing.
func (in accessInput) bind(call *dispatch.Call) (access fence.Access, err error) {
	if n := len(in.Read) + len(in.Write) + len(in.Env) + len(in.Connect); n == 0 || n > maxItems {
		return access, sdk.Errorf(sdk.InvalidArgument, "read, write, env and connect must hold 1 to %d items in all, and hold %d", maxItems, n).
			WithHint("name what the task needs; a folder stands for all that is in it")
	}
	each := func(argument string, items []string, read func(string) (string, error)) (bound []string) {
		for _, item := range items {
			value, problem := read(item)
			if problem != nil && err == nil {
				err = sdk.Errorf(sdk.InvalidArgument, "%s holds %.200q: %v", argument, item, problem)
			}
			bound = append(bound, value)
		}
		return bound
	}
	path := func(name string) (string, error) { return realPath(call, name) }
	return access.With(fence.Access{
		Read: each("read", in.Read, path), Write: each("write", in.Write, path), Env: each("env", in.Env, variable),
		Connect: each("connect", in.Connect, func(target string) (string, error) {
			if strings.IndexAny(target, "/~.") == 0 {
				return path(target)
			}
			return host(target)
		}),
	}), err
}

func realPath(call *dispatch.Call, name string) (string, error) {
	if strings.TrimSpace(name) == "" || len(name) > maxPath || strings.ContainsRune(name, 0) {
		return "", errors.New("it is no path")
	}
	resolved, err := policy.Resolve(call.Abs(name))
	if err != nil {
		return "", err
	}
	if !utf8.ValidString(resolved) { // as JSON it would be another path
		return "", errors.New("it leads to a name that is not UTF-8")
	}
	if _, err := os.Lstat(resolved); err != nil && strings.ContainsAny(name, "*?") {
		return "", errors.New("a path takes no wildcards; name the folder")
	}
	return resolved, nil
}

func variable(name string) (string, error) {
	if !variableName.MatchString(name) {
		return "", errors.New("it is no variable's name")
	}
	return name, nil
}

// host drops a port, as the fence has no rules for those.
func host(target string) (string, error) {
	if name, port, err := net.SplitHostPort(target); err == nil && strings.Trim(port, "0123456789") == "" {
		target = name
	}
	name, ok := config.Host(target)
	if !ok {
		return "", errors.New(`write "example.com", "*.example.com" or a socket's path`)
	}
	return name, nil
}

func writeGrants(w io.Writer, call *dispatch.Call) {
	grants := slices.DeleteFunc(call.Grants(), func(g approval.Grant) bool {
		offered, _ := call.Scope.Offers(g.Access)
		return offered.Len() == 0
	})
	if len(grants) > 0 {
		fmt.Fprintln(w, "grants (`paddock deny ID` ends one):")
	}
	for _, grant := range grants {
		fmt.Fprintf(w, "  %s\n", grant)
	}
}
