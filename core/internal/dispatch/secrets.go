package dispatch

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/secret"
	"github.com/paddock-mcp/paddock/sdk"
)

// maxSecretSources bounds the paths of one call that secrets are learnt from.
const maxSecretSources = 200

// LearnSecretsNear says that the reply may show something of these files or folders, whose
// paths are absolute. Their secrets are learnt now, before the call can change them.
func (c *Call) LearnSecretsNear(paths ...string) {
	c.mu.Lock()
	known := len(c.secretSources)
	for _, path := range paths {
		if len(c.secretSources) < maxSecretSources && filepath.IsAbs(path) && !slices.Contains(c.secretSources, path) {
			c.secretSources = append(c.secretSources, path)
		}
	}
	added := c.secretSources[known:]
	c.mu.Unlock()
	c.settings.Secrets.LearnAround(added...)
}

// LearnSecretsIn says that the reply may show a part of this output.
func (c *Call) LearnSecretsIn(output []byte) { c.settings.Secrets.LearnText("", string(output)) }

// learnForLog learns the secrets of the folder that the arguments name, so that the start
// record can be masked. A dead volume does not hold it up.
func (c *Call) learnForLog() {
	const patience = 200 * time.Millisecond
	var in struct{ Cwd string }
	if len(c.request.Arguments) < secret.MaxText {
		_ = json.Unmarshal(c.request.Arguments, &in) // they are checked later
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		c.LearnSecretsNear(c.Abs(in.Cwd))
	}()
	select {
	case <-done:
	case <-time.After(patience):
	}
}

// mask takes the secrets out of what a call says, which has not been cut yet.
func (c *Call) mask(text string) string {
	c.mu.Lock()
	secretSources := slices.Clone(c.secretSources)
	c.mu.Unlock()
	c.settings.Secrets.LearnAround(append(secretSources, filesIn(text, secretSources)...)...) // the call may have changed them
	return c.settings.Secrets.Text(text)
}

// filesIn gives the files that a search through one of the folders may have found a secret in:
// those that start a line as grep prints them, if they are .env files, or the line is cut, or
// it could be a part of a private key.
func filesIn(text string, folders []string) []string {
	const keyLine, mostFolders = 60, 8
	var names, paths []string
	for line := range strings.Lines(text) {
		name := line[:max(0, strings.IndexByte(line, ':'))]
		if i := strings.Index(line, "/.env"); i >= 0 {
			name = line[:i] + "/.env"
		} else if len(line)-strings.LastIndexAny(line, " :-") < keyLine && !strings.Contains(line, "…") {
			continue
		}
		if name != "" && len(names) < maxSecretSources && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if filepath.IsAbs(name) {
			paths = append(paths, name)
			continue
		}
		for _, dir := range folders[:min(len(folders), mostFolders)] {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// checkNoPlaceholder keeps a model from writing what it was shown over the secret itself.
func (c *Call) checkNoPlaceholder(tool Tool) error {
	if tool.Effect == sdk.ReadOnly || !secret.HasPlaceholder(string(c.Arguments)) {
		return nil
	}
	return sdk.Errorf(sdk.InvalidArgument, "the text has a placeholder that stands for a secret, and would be written in its place").
		WithHint("the file still has the real value: change the lines around it with edit_file, or have a command copy it")
}
