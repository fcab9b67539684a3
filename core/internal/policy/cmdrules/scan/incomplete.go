package scan

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Incomplete reports whether a shell would ask for more lines after these.
func Incomplete(lines string) bool {
	_, err := syntax.NewParser().Parse(shallowReader{strings.NewReader(lines)}, "")
	return syntax.IsIncomplete(err)
}
