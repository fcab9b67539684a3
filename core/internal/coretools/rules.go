package coretools

import (
	"context"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/dispatch"
	"github.com/paddock-mcp/paddock/core/internal/policy/cmdrules"
	"github.com/paddock-mcp/paddock/core/internal/settings"
	"github.com/paddock-mcp/paddock/core/internal/settings/login"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
	"github.com/paddock-mcp/paddock/sdk"
)

type checkInput struct {
	Command string `json:"command" jsonschema:"A shell command line" max:"102400"`
}

type checkOutput struct {
	Command string  `json:"command"`
	Allowed bool    `json:"allowed"`
	Reason  *string `json:"reason"`
}

func checkCommandTool() dispatch.Tool {
	return dispatch.NewTool("check_command", "Check a command", "Say whether the command rules would let a command run. Runs nothing.",
		sdk.ReadOnly, checkCommand)
}

func checkCommand(_ context.Context, call *dispatch.Call, in checkInput) (checkOutput, error) {
	out := checkOutput{Command: in.Command}
	verdict := call.Scope.Rules().Judge(in.Command, call.Dir)
	switch verdict.Decision {
	case cmdrules.Allow:
		out.Allowed = true
	case cmdrules.Ask:
		out.Reason = new("a person must approve it first: " + verdict.String())
	default:
		out.Reason = new(verdict.String())
	}
	return out, nil
}

// rules is the settings in force, flat and under their keys in config.toml. The
// lists include the built-in entries.
type rules struct {
	ConfigPath       string         `json:"config_path"`
	ConfigFileExists bool           `json:"config_file_exists"`
	EnvOverrides     []string       `json:"env_overrides"`
	Profile          config.Profile `json:"profile"`
	DefaultCwd       string         `json:"default_cwd"`
	Dir              string         `json:"dir,omitempty"`
	StateDir         string         `json:"state_dir"`
	WaitMaxS         int            `json:"wait_max_s"`
	MaxOutputChars   int            `json:"max_output_chars"`
	ListCompatTools  bool           `json:"list_compat_tools"`
	Prompt           bool           `json:"prompt"`
	Elicitation      bool           `json:"elicitation"`
	config.Commands
	BuiltinCommandRules []string `json:"builtin_command_rules"`
	config.Fence
	Git     config.Git               `json:"git"`
	Audit   config.Audit             `json:"audit"`
	Undo    config.Undo              `json:"undo"`
	Plugins map[string]config.Plugin `json:"plugins"`
}

func rulesOf(sc *scope.Scope) *rules {
	cfg := sc.Config
	r := &rules{
		ConfigPath: cfg.Path, ConfigFileExists: cfg.FileExists, EnvOverrides: append([]string{}, cfg.EnvOverrides...),
		Profile: cfg.Profile, DefaultCwd: cfg.DefaultCwd, Dir: cfg.Jail, StateDir: cfg.StateDir, WaitMaxS: cfg.WaitMaxS,
		MaxOutputChars: cfg.MaxOutputChars, ListCompatTools: cfg.ListCompatTools, Prompt: cfg.Prompt, Elicitation: cfg.Elicitation,
		Commands: cfg.Commands, BuiltinCommandRules: cmdrules.BuiltinRules(), Fence: cfg.Fence,
		Git: cfg.Git, Audit: cfg.Audit, Undo: cfg.Undo, Plugins: cfg.Plugins,
	}
	lists := sc.Commands.Spec().Lists()
	r.DenyPaths, r.ProtectedPaths, r.ProtectedWrites = lists.DenyPaths, lists.ProtectedPaths, lists.ProtectedWrites
	r.DenyPrograms = sc.Rules().Programs()
	r.HideEnv = slices.Concat(login.Hidden(), cfg.Fence.HideEnv)
	return r
}

func listRulesTool() dispatch.Tool {
	return dispatch.NewTool("list_rules", "List the rules", "The settings in force, built-in lists included, as JSON.", sdk.ReadOnly,
		func(_ context.Context, call *dispatch.Call, _ none) (*rules, error) {
			return rulesOf(call.Scope), nil
		})
}

type reloadOutput struct {
	OK              bool     `json:"ok"`
	Reloaded        bool     `json:"reloaded"`
	Error           string   `json:"error,omitempty"`
	RestartRequired []string `json:"restart_required,omitzero"`
	*rules
}

func reloadTool(holder *settings.Holder) dispatch.Tool {
	tool := dispatch.NewTool("reload_config", "Reload the config", "Read config.toml again after the user has edited it. A bad file changes nothing.", sdk.Additive,
		func(ctx context.Context, _ *dispatch.Call, _ none) (reloadOutput, error) {
			restartRequired, err := holder.Reload()
			if err != nil {
				return reloadOutput{Error: err.Error()}, nil
			}
			sc, err := holder.Current().Scope(ctx)
			if err != nil {
				return reloadOutput{}, err
			}
			return reloadOutput{OK: true, Reloaded: true, RestartRequired: restartRequired, rules: rulesOf(sc)}, nil
		})
	tool.Essential = true
	return tool
}
