package config

import (
	"maps"
	"reflect"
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
		for _, key := range pluginKeys(name) {
			note("plugins."+name+"."+key, before.value(key) != after.value(key))
		}
	}
	return keys
}

// value is a key's value, in a form that == can compare.
func (p Plugin) value(key string) any {
	if key == "settings" {
		return string(p.Settings)
	}
	v := reflect.ValueOf(p)
	return v.Field(keysOf(v.Type())[key]).Interface()
}
