package test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/sdk/host"
	"github.com/paddock-mcp/paddock/test/rig"
)

var update = flag.Bool("update", false, "rewrite the tool snapshot and docs/tools.md, if the change breaks no caller")

type listedTool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Annotations struct {
		Title       string `json:"title"`
		ReadOnly    *bool  `json:"readOnlyHint"`
		Destructive *bool  `json:"destructiveHint"`
		OpenWorld   *bool  `json:"openWorldHint"`
	} `json:"annotations"`
	Input *host.Schema `json:"inputSchema"`
}

func TestTheToolListIsPlainAndSmall(t *testing.T) {
	t.Parallel()
	var list struct{ Tools []listedTool }
	message := rig.New(t).Start().Send("tools/list", nil).Result(&list)
	if message.Size > 26<<10 {
		t.Errorf("tools/list takes %d bytes", message.Size)
	}
	if fancy := regexp.MustCompile(`"(\$schema|\$ref|anyOf|oneOf|allOf|outputSchema)"|"type":\[`).Find(message.Result); fancy != nil {
		t.Errorf("tools/list holds %s", fancy)
	}
	for _, tool := range list.Tools {
		hints := tool.Annotations
		if hints.Title == "" || hints.ReadOnly == nil || hints.Destructive == nil || hints.OpenWorld == nil {
			t.Fatalf("%s lacks a title or a hint", tool.Name)
		}
		if takesWhy := tool.Input.Property("why") != nil; takesWhy == *hints.ReadOnly {
			t.Errorf("%s: read-only is %t, and so is taking why", tool.Name, takesWhy)
		}
	}
}

// The tool list is a public API. It may grow, with -update, and nothing else.
func TestCatalogue(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Configure("list_compat_tools = true\n")
	var list struct{ Tools []listedTool }
	m.Start().Send("tools/list", nil).Result(&list)

	snapshot := filepath.Join(rig.Root, "test/testdata/tools.json")
	saved, err := os.ReadFile(snapshot)
	rig.Must(t, err)
	var before []listedTool
	rig.Must(t, json.Unmarshal(saved, &before))
	if broken := breaks(before, list.Tools); len(broken) > 0 {
		t.Fatalf("this would break callers:\n%s", strings.Join(broken, "\n"))
	}

	now, err := json.MarshalIndent(list.Tools, "", "  ")
	rig.Must(t, err)
	for path, want := range map[string][]byte{snapshot: append(now, '\n'), filepath.Join(rig.Root, "docs/tools.md"): reference(list.Tools)} {
		if *update {
			rig.Must(t, os.WriteFile(path, want, 0o644))
		} else if got, _ := os.ReadFile(path); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run go test ./test -run TestCatalogue -update", path)
		}
	}
}

// breaks lists the ways in which a call that worked before could fail now.
func breaks(before, now []listedTool) (broken []string) {
	for _, old := range before {
		i := slices.IndexFunc(now, func(tool listedTool) bool { return tool.Name == old.Name })
		if i < 0 {
			broken = append(broken, old.Name+" is gone")
			continue
		}
		was, is := old.Annotations, now[i].Annotations
		if *is.Destructive && !*was.Destructive || *was.ReadOnly && !*is.ReadOnly {
			broken = append(broken, old.Name+" has a stronger effect")
		}
		broken = append(broken, narrows(old.Name, old.Input, now[i].Input)...)
	}
	return broken
}

func narrows(path string, was, is *host.Schema) (broken []string) {
	if is == nil {
		return []string{path + " is gone"}
	}
	raised := func(was, is *float64) bool { return is != nil && (was == nil || *is > *was) }
	lowered := func(was, is *float64) bool { return is != nil && (was == nil || *is < *was) }
	dropped := func(value string) bool { return !slices.Contains(is.Enum, value) }
	switch {
	case is.Type != was.Type:
		return []string{path + " has another type"}
	case is.Enum != nil && (was.Enum == nil || slices.ContainsFunc(was.Enum, dropped)),
		is.Pattern != "" && is.Pattern != was.Pattern,
		raised(was.Minimum, is.Minimum), raised(was.MinLength, is.MinLength), raised(was.MinItems, is.MinItems),
		lowered(was.Maximum, is.Maximum), lowered(was.MaxLength, is.MaxLength), lowered(was.MaxItems, is.MaxItems):
		return []string{path + " takes fewer values"}
	case was.Items != nil:
		return narrows(path+"[]", was.Items, is.Items)
	}
	for _, p := range was.Properties {
		broken = append(broken, narrows(path+"."+p.Name, p.Schema, is.Property(p.Name))...)
	}
	for _, name := range is.Required {
		if !slices.Contains(was.Required, name) {
			broken = append(broken, path+"."+name+" is now required")
		}
	}
	return broken
}

func TestBreakingChangesAreCaught(t *testing.T) {
	t.Parallel()
	const original = `[{"name":"t","annotations":{"readOnlyHint":false,"destructiveHint":false},"inputSchema":{"type":"object","required":[],
		"properties":{"a":{"type":"string","enum":["x","y"]},"n":{"type":"array","items":{"type":"integer","maximum":9}}}}}]`
	parse := func(text string) (tools []listedTool) {
		rig.Must(t, json.Unmarshal([]byte(text), &tools))
		return tools
	}
	for _, c := range []struct{ from, to, want string }{
		{`"name":"t"`, `"name":"u"`, "t is gone"},
		{`"a":`, `"b":`, "t.a is gone"},
		{`"required":[]`, `"required":["a"]`, "t.a is now required"},
		{`"x","y"`, `"x"`, "t.a takes fewer values"},
		{`"maximum":9`, `"maximum":8`, "t.n[] takes fewer values"},
		{`"destructiveHint":false`, `"destructiveHint":true`, "t has a stronger effect"},
		{`"x","y"`, `"x","y","z"`, ""},
		{`"a":`, `"new":{"type":"string"},"a":`, ""},
	} {
		if got := strings.Join(breaks(parse(original), parse(strings.Replace(original, c.from, c.to, 1))), ", "); got != c.want {
			t.Errorf("%s to %s: got %q, want %q", c.from, c.to, got, c.want)
		}
	}
}

const referenceHead = `# Tools

<!-- Generated from the tools' schemas by: go test ./test -run TestCatalogue -update -->

Arguments in **bold** are required. Every tool that is not read-only also takes ` + "`why`" + `, a reason of up to 300
characters for the log. [How calls behave](calls.md) holds the rules that all tools share.
`

// reference writes docs/tools.md.
func reference(tools []listedTool) []byte {
	b := bytes.NewBufferString(referenceHead)
	cell := strings.NewReplacer("|", `\|`, "\n", " ", "<", "&lt;", "*", `\*`).Replace
	b.WriteString("\n")
	for _, tool := range tools {
		fmt.Fprintf(b, "[`%[1]s`](#%[1]s)\n", tool.Name)
	}
	for _, tool := range tools {
		effect := ""
		if *tool.Annotations.ReadOnly {
			effect = " *Read-only.*"
		} else if *tool.Annotations.Destructive {
			effect = " *Destructive.*"
		}
		fmt.Fprintf(b, "\n## %s\n\n%s%s\n", tool.Name, cell(tool.Description), effect)
		head := "\n| Argument | Takes | Meaning |\n|---|---|---|\n"
		var rows func(prefix string, object *host.Schema)
		rows = func(prefix string, object *host.Schema) {
			for _, p := range object.Properties {
				if p.Name == "why" {
					continue
				}
				name := "`" + prefix + p.Name + "`"
				if slices.Contains(object.Required, p.Name) {
					name = "**" + name + "**"
				}
				fmt.Fprintf(b, "%s| %s | %s | %s |\n", head, name, cell(takes(p.Schema)), cell(p.Description))
				if head = ""; p.Items != nil {
					rows(p.Name+"[].", p.Items)
				}
			}
		}
		rows("", tool.Input)
	}
	return b.Bytes()
}

func takes(s *host.Schema) string {
	parts := []string{string(s.Type)}
	switch {
	case s.Enum != nil:
		parts[0] = "`" + strings.Join(s.Enum, "`, `") + "`"
	case s.Items != nil:
		parts[0] = "list of " + string(s.Items.Type) + "s"
	}
	for _, bound := range []struct {
		format string
		value  *float64
	}{{"from %g", s.Minimum}, {"up to %g", s.Maximum}, {"up to %g characters", s.MaxLength}, {"up to %g", s.MaxItems}} {
		if bound.value != nil {
			parts = append(parts, fmt.Sprintf(bound.format, *bound.value))
		}
	}
	if s.Default != nil {
		parts = append(parts, "default `"+strings.Trim(string(s.Default), `"`)+"`")
	}
	return strings.Join(parts, "; ")
}
