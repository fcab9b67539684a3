// Package version holds Paddock's version.
package version

// Version is set by the linker for a release.
var Version = "0.1.0-dev"
