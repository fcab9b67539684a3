//go:build rehearsal

package sdk

// OS is the system whose ways a plugin should follow.
const OS = "darwin"
