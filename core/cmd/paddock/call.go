package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/dispatch"
)

type callCmd struct {
	Tool      string   `arg:"" help:"The tool's name."`
	Arguments []string `arg:"" optional:"" help:"key=value pairs, or one JSON object."`
}

func (c *callCmd) Run(ctx context.Context, f *flags) error {
	arguments, err := argumentsOf(c.Arguments)
	if err != nil {
		return err
	}
	return callTool(ctx, f, c.Tool, arguments)
}

// argumentsOf leaves every value a string: the dispatcher reads "5" as 5.
func argumentsOf(words []string) (json.RawMessage, error) {
	if len(words) == 1 && strings.HasPrefix(strings.TrimSpace(words[0]), "{") {
		var object json.RawMessage
		if err := json.Unmarshal([]byte(words[0]), &object); err != nil {
			return nil, fmt.Errorf("the arguments are not valid JSON: %w", err)
		}
		return object, nil
	}
	pairs := map[string]string{}
	for _, word := range words {
		key, value, ok := strings.Cut(word, "=")
		if !ok {
			return nil, fmt.Errorf("%q is neither key=value nor a JSON object", word)
		}
		pairs[key] = value
	}
	return json.Marshal(pairs)
}

// callTool makes one call from the working folder, prints the reply, and exits as
// the call did.
func callTool(ctx context.Context, f *flags, tool string, arguments json.RawMessage) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	core, err := f.start()
	if err != nil {
		return err
	}
	defer core.Close()
	if jail := core.Settings.Current().Config.Jail; jail != "" {
		if resolved, _ := filepath.EvalSymlinks(dir); !strings.HasPrefix(resolved+"/", jail+"/") {
			dir = jail // from outside it, no relative path could be used
		}
	}
	reply := core.Dispatcher.Call(ctx, dispatch.Request{Tool: tool, Arguments: arguments, Client: "command line", Dir: dir, Patient: true})
	fmt.Println(strings.TrimSuffix(reply.Text, "\n"))
	for _, image := range reply.Images {
		fmt.Printf("[%s, %d bytes]\n", image.MIME, len(image.Data))
	}
	switch {
	case reply.Failure != "":
		return exitStatus(1)
	case reply.Exit != nil && *reply.Exit != 0:
		return exitStatus(*reply.Exit)
	}
	return nil
}
