// Package linux is the fence on Linux: two Landlock layers, and a broker
// between them. It needs no root and no namespaces.
//
// The outer layer confines the launcher, which holds the broker, to the
// writable roots. The inner layer leaves the command no write at all, and a
// seccomp filter sends its file and socket calls to the broker. So the kernel
// guarantees the writable roots, and the broker the finer rules within them.
package linux
