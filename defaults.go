// Package paddock embeds the default configuration. The programs are in core/cmd and plugins.
package paddock

import _ "embed" // for go:embed

// DefaultConfig is the text of config.toml, the one source of Paddock's default settings.
//
//go:embed config.toml
var DefaultConfig string
