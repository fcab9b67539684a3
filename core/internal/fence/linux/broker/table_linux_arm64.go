package broker

// addLegacy has nothing to add: arm64 has only the *at family.
func addLegacy(map[uintptr]handler) {}
