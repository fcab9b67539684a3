package wire

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/paddock-mcp/paddock/sdk/internal/schema"
)

// The arguments that the core adds to tools' schemas and handles itself.
const (
	ArgWhy            = "why"
	ArgConfirmToken   = "confirm_token"
	ArgOutsideSandbox = "outside_sandbox"
)

// BuiltIn reports whether a plugin of this name comes with Paddock. Its tools
// need no prefix.
func BuiltIn(name string) bool {
	return slices.Contains([]string{"shell", "files", "office", "system"}, name)
}

var (
	identifier = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	argument   = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`) // with another, model providers refuse the whole tool list
	extension  = regexp.MustCompile(`^\.[a-z0-9]+$`)
)

const (
	maxManifest   = 256 << 10 // it goes into the tool list, and clients drop a message over 1 MB
	maxPluginName = 24
	maxToolName   = 48 // clients put a prefix before it, and model providers take 64 in all
)

// CheckName reports whether name may be a plugin's.
func CheckName(name string) error {
	if !identifier.MatchString(name) || len(name) > maxPluginName {
		return fmt.Errorf("the plugin name %q is not 1 to %d lower-case letters, digits and underscores, starting with a letter", name, maxPluginName)
	}
	return nil
}

// Validate returns everything that is wrong with a manifest. The SDK and the
// core both run it. It can never become stricter.
func (m *Manifest) Validate() error {
	problems := []error{CheckName(m.GetName())}
	if len(m.GetTools())+len(m.GetFormats()) == 0 {
		problems = append(problems, errors.New("it has no tool and no format"))
	}
	if proto.Size(m) > maxManifest {
		problems = append(problems, fmt.Errorf("its descriptions and schemas take more than %d KB", maxManifest>>10))
	}
	taken := map[string]bool{}
	claim := func(what string) {
		if taken[what] {
			problems = append(problems, fmt.Errorf("%s is declared twice", what))
		}
		taken[what] = true
	}
	for _, tool := range m.GetTools() {
		claim("tool " + tool.GetName())
		if err := m.validateTool(tool); err != nil {
			problems = append(problems, fmt.Errorf("tool %q: %w", tool.GetName(), err))
		}
	}
	for _, format := range m.GetFormats() {
		claim("format " + format.GetName())
		for _, ext := range format.GetExtensions() {
			claim("extension " + ext)
		}
		if err := m.validateFormat(format); err != nil {
			problems = append(problems, fmt.Errorf("format %q: %w", format.GetName(), err))
		}
	}
	return errors.Join(problems...)
}

func (m *Manifest) validateTool(t *Tool) error {
	switch {
	case !identifier.MatchString(t.GetName()) || len(t.GetName()) > maxToolName:
		return fmt.Errorf("its name is not 1 to %d lower-case letters, digits and underscores", maxToolName)
	case !BuiltIn(m.GetName()) && !strings.HasPrefix(t.GetName(), m.GetName()+"_"):
		return fmt.Errorf("its name must start with %q", m.GetName()+"_")
	case strings.TrimSpace(t.GetDoc()) == "" || strings.TrimSpace(t.GetTitle()) == "":
		return errors.New("it needs a description and a title")
	case t.GetEffect() < Effect_EFFECT_READ_ONLY || t.GetEffect() > Effect_EFFECT_DESTRUCTIVE:
		return errors.New("its effect is not ReadOnly, Additive or Destructive")
	case t.GetMayLeaveSandbox() && (!m.GetNeeds().GetUnsandboxed() || t.GetEffect() == Effect_EFFECT_READ_ONLY):
		return errors.New("only an unsandboxed plugin's tool that is not read-only may leave the sandbox")
	}
	input, err := schema.Parse(t.GetInputSchema())
	if err != nil {
		return fmt.Errorf("bad schema: %w", err)
	}
	for _, p := range input.Properties {
		if slices.Contains([]string{ArgWhy, ArgConfirmToken, ArgOutsideSandbox}, strings.ToLower(p.Name)) {
			return fmt.Errorf("the argument name %q is reserved", p.Name)
		}
		if !argument.MatchString(p.Name) {
			return fmt.Errorf("the argument name %q is not 1 to 64 ASCII letters, digits, underscores, dots and hyphens", p.Name)
		}
	}
	return nil
}

func (m *Manifest) validateFormat(f *Format) error {
	needs := m.GetNeeds()
	switch {
	case f.GetName() == "" || len(f.GetExtensions()) == 0:
		return errors.New("it needs a name and an extension")
	case !f.GetReads() && !f.GetWrites() && !f.GetEdits():
		return errors.New("it has none of Read, Write and Edit")
	case (f.GetReads() || f.GetEdits()) && !needs.GetRead() && !needs.GetWrite() && !needs.GetUnsandboxed():
		return errors.New("it reads files, so the plugin needs Read")
	}
	for _, ext := range f.GetExtensions() {
		if !extension.MatchString(ext) {
			return fmt.Errorf("the extension %q is not a dot and then lower-case letters and digits", ext)
		}
	}
	return nil
}
