package config

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// KeepStartup is what a running server adopts on a reload: next, but with old's values for the
// keys that need a restart.
//
// If old is a stand-in from [Defaults], its values were never the user's, so next's profile holds
// at once, and so does a plugin that next switches off.
func KeepStartup(old, next *Config) *Config {
	kept := *next
	kept.StateDir, kept.ListCompatTools, kept.Plugins = old.StateDir, old.ListCompatTools, maps.Clone(old.Plugins)
	if next.StateDir != old.StateDir { // other servers may use it already, and this one will
		kept.Fence.DenyPaths = append(slices.Clip(next.Fence.DenyPaths), next.StateDir)
	}
	if !old.standIn {
		kept.Profile = old.Profile
		return &kept
	}
	for name := range old.Plugins {
		if !next.Plugins[name].Enabled {
			kept.disable(name)
		}
	}
	return &kept
}

// RestartRequired lists the keys of next that [KeepStartup] cannot put in force. It is never nil.
func RestartRequired(old, next *Config) []string {
	kept, keys := KeepStartup(old, next), []string{}
	note := func(key string, differs bool) {
		if differs {
			keys = append(keys, key)
		}
	}
	note("profile", kept.Profile != next.Profile)
	note("state_dir", kept.StateDir != next.StateDir)
	note("list_compat_tools", kept.ListCompatTools != next.ListCompatTools)

	names := slices.Concat(kept.PluginNames(), next.PluginNames())
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		before, had := kept.Plugins[name]
		after, has := next.Plugins[name]
		if had != has {
			note("plugins."+name, true)
			continue
		}
		was, is := before.values(), after.values()
		for _, key := range keysIn(pluginTable(name)...) {
			note("plugins."+name+"."+key, !bytes.Equal(was[key], is[key]))
		}
	}
	return keys
}

// values gives the keys of the plugin's table, each with its value as JSON.
func (p Plugin) values() (values map[string]json.RawMessage) {
	data, _ := json.Marshal(p) // neither can fail for this type
	_ = json.Unmarshal(data, &values)
	values["settings"] = p.Settings
	return values
}
