package tools

// kernelSpelling has nothing to add to a path whose links are resolved.
func kernelSpelling(path string) (string, error) { return path, nil }
