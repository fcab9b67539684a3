package scope

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/fence/explain"
	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/prompt"
	"github.com/paddock-mcp/paddock/sdk"
)

// Offers returns the part of the access that a person could grant, and why the
// first of the other items cannot be.
func (s *Scope) Offers(asked fence.Access) (fence.Access, error) {
	if s.Config.Fence.OutsideSandbox == config.OutsideDeny {
		return fence.Access{}, neverOffered(s.Config.OutsideRule(), "more access", "work within the fence, or leave that step to the user")
	}
	var first error
	keep := func(items []string, check func(string) error) []string {
		return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
			err := check(item)
			first = cmp.Or(first, err)
			return err != nil
		})
	}
	reserved := policy.Compile(s.reserved.Spec())
	offered := fence.Access{
		Read:    keep(asked.Read, func(name string) error { return s.offersPath(reserved, name, policy.Denied) }),
		Write:   keep(asked.Write, func(name string) error { return s.offersPath(reserved, name, policy.ReadOnly) }),
		Env:     keep(asked.Env, s.offersVariable),
		Connect: keep(asked.Connect, func(target string) error { return s.offersSocket(reserved, target) }),
	}
	return offered, first
}

const leaveToUser = "leave that step to the user; a rule of their own is theirs to change, in Paddock's config.toml"

// offersPath refuses home, what is above it, and a path whose reserved class is limit or stricter.
func (s *Scope) offersPath(reserved *policy.Paths, name string, limit policy.Class) error {
	if policy.Within(policy.Fold(policy.Real(s.Config.Home)), policy.Fold(name)) {
		return neverOffered("built-in: home as a whole", name, "name the files or folders that the task needs")
	}
	if class, rule := reserved.Classify(name); class >= limit {
		return neverOffered(rule.String(), name, leaveToUser)
	}
	return nil
}

func (s *Scope) offersVariable(name string) error {
	if glob := s.Config.Fence.HidingGlob(name); glob != "" {
		return neverOffered("hide_env: "+glob, name, leaveToUser)
	}
	return nil
}

// offersSocket passes every host. What it refuses would let a fenced process act
// as Paddock, or as the person whom Paddock asks.
func (s *Scope) offersSocket(reserved *policy.Paths, name string) error {
	if !filepath.IsAbs(name) {
		return nil
	}
	if refusal := reserved.Check(policy.Read, name); refusal != nil {
		return neverOffered(refusal.Rule.String(), name, leaveToUser)
	}
	if slices.ContainsFunc(s.denySockets(), func(folder string) bool { return policy.Within(name, folder) }) {
		return neverOffered("built-in: tmux", name, "session_start gives a terminal")
	}
	if bus := prompt.SessionBus(); filepath.IsAbs(bus) && policy.Within(policy.Real(bus), name) {
		return neverOffered("built-in: the desktop's bus", name, "a command that needs the desktop takes outside_sandbox, with a why")
	}
	// A plan's socket stands for all that are below it.
	if info, err := os.Lstat(name); err == nil && info.Mode().Type() != os.ModeSocket {
		return sdk.Errorf(sdk.InvalidArgument, "connect holds %s, which is no socket", name)
	}
	return nil
}

func neverOffered(rule, what, hint string) error {
	return &sdk.Error{Code: sdk.Refused, Rule: rule, Message: what + " is never offered (" + rule + ")", Hint: hint}
}

// Advisor tells what can be done about this scope's refusals.
func (s *Scope) Advisor() explain.Advisor {
	advisor := explain.Advisor{Backend: platform.Current().Fence.Capabilities, Paths: s.Commands, Reserved: s.reserved}
	if s.Config.Fence.OutsideSandbox != config.OutsideDeny && s.Config.Profile != config.ProfileReadonly {
		advisor.Offer = func(access fence.Access) *policy.Paths {
			if _, err := s.Offers(access); err != nil {
				return nil
			}
			return s.pathsWith(access)
		}
	}
	return advisor
}
