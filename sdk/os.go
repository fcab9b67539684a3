//go:build !rehearsal

package sdk

import "runtime"

// OS is the system whose ways a plugin should follow: runtime.GOOS, but "darwin"
// in Paddock's rehearsal of macOS on Linux.
const OS = runtime.GOOS
