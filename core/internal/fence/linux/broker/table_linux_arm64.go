package broker

// arm64 has only the *at family, so there is nothing to add.

func addLegacy(map[uintptr]handler)      {}
func addLegacyStats(map[uintptr]handler) {}
