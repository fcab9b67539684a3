package config

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/paddock-mcp/paddock"
)

const maxFileSize = 1 << 20

// Options are the command line's flags.
type Options struct {
	Path      string // --config
	Profile   string // --profile
	Dir       string // --dir
	AllowExec bool   // --allow-exec
}

// Load reads the file, then lays the environment and the flags over it. Its error is an [*Error].
func Load(opts Options) (*Config, error) {
	c := builtIn(opts)
	for _, step := range []func() *Error{
		c.checkHome,
		func() *Error { return c.applyFile(namedPath(opts) != "").from(c.Path) },
		c.applyEnv,
		func() *Error { return c.applyFlags(opts) },
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Check returns the first mistake in the text of a config file, or nil.
func Check(text string) *Error { return builtIn(Options{}).applyText(text) }

// Defaults is a stand-in for when Load has failed, with which a server can list its tools and log
// the calls that it turns away. It ignores the file, so nothing may be run under it.
func Defaults(opts Options) *Config {
	c := builtIn(opts)
	_ = c.check()          // the defaults are valid
	_ = c.applyFlags(opts) // Load has reported a bad flag
	_, err := os.Stat(c.Path)
	c.FileExists, c.standIn = err == nil, true
	return c
}

// DefaultPath is where the file is when neither --config nor $PADDOCK_CONFIG names one.
func DefaultPath(home string) string {
	folder := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(home, ".config")
	}
	return filepath.Join(folder, "paddock", "config.toml")
}

// Template is the default file with each value commented out, so that a user's copy follows the
// defaults of later releases.
func Template() string {
	var b strings.Builder
	for line := range strings.Lines(paddock.DefaultConfig) {
		if 'a' <= line[0] && line[0] <= 'z' {
			b.WriteString("# ")
		}
		b.WriteString(line)
	}
	return b.String()
}

func builtIn(opts Options) *Config {
	c := &Config{Home: homeFolder(), Plugins: map[string]Plugin{}, EnvOverrides: []string{}}
	if err := c.decode(paddock.DefaultConfig); err != nil {
		panic(err.from("the embedded config.toml"))
	}
	c.Path = DefaultPath(c.Home)
	if named := namedPath(opts); named != "" {
		c.Path = c.fromWorkingFolder(named)
	}
	return c
}

func namedPath(opts Options) string { return cmp.Or(opts.Path, os.Getenv("PADDOCK_CONFIG")) }

// homeFolder falls back on the user database, since a desktop app may pass no environment at all.
func homeFolder() string {
	if home := os.Getenv("HOME"); filepath.IsAbs(home) {
		return filepath.Clean(home)
	}
	if u, err := user.Current(); err == nil {
		return u.HomeDir
	}
	return ""
}

func (c *Config) checkHome() *Error {
	if !filepath.IsAbs(c.Home) {
		return problem("there is no home folder").fix("set it to an absolute path").from("$HOME")
	}
	return nil
}

// fromWorkingFolder makes a flag's path absolute. It expands ~ because clients use no shell.
func (c *Config) fromWorkingFolder(p string) string {
	p = expandHome(p, c.Home)
	if abs, err := filepath.Abs(p); err == nil {
		return abs
	}
	return p
}

func (c *Config) applyFile(named bool) *Error {
	// A dangling link counts as a file: the user has settings, and they cannot be read.
	if _, err := os.Lstat(c.Path); errors.Is(err, fs.ErrNotExist) {
		if named {
			return problem("no such file").fix("create it, or correct --config or $PADDOCK_CONFIG")
		}
		return c.check()
	}
	c.FileExists = true
	data, err := readFile(c.Path)
	if err != nil {
		return problem("cannot be read: %v", err)
	}
	text, mistake := textOf(data)
	if mistake != nil {
		return mistake
	}
	return c.applyText(text)
}

func (c *Config) applyText(text string) *Error {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	mistake := c.decode(text)
	if mistake == nil {
		mistake = c.check()
	}
	if mistake != nil && mistake.Line == 0 {
		mistake.Line = lineOf(text, mistake.Key)
	}
	return mistake
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, errors.New("it is larger than 1 MB")
	}
	return data, errors.Unwrap(err)
}

func (c *Config) applyFlags(opts Options) *Error {
	if profile := Profile(opts.Profile); profile != "" {
		if err := checkProfile(profile); err != nil {
			return err.from("--profile")
		}
		c.Profile = profile
	}
	if opts.Dir == "" {
		return nil
	}
	return c.confine(c.fromWorkingFolder(opts.Dir), opts.AllowExec).from("--dir")
}

// confine makes dir the only folder, and closes each way around the fence.
func (c *Config) confine(dir string, allowExec bool) *Error {
	jail, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return problem("cannot use %s: %v", dir, cmp.Or(errors.Unwrap(err), err)).fix("name a folder that exists")
	}
	if info, err := os.Stat(jail); err != nil || !info.IsDir() {
		return problem("%s is not a folder", dir).fix("name the project's folder")
	}
	if jail == "/" {
		return problem("/ would confine nothing").fix("name the project's folder")
	}
	c.Jail, c.AllowExec, c.DefaultCwd = jail, allowExec, jail
	c.Fence.Writable = []string{jail}
	c.Fence.OutsideSandbox, c.Fence.OnFail = OutsideDeny, OnFailRefuse
	for _, b := range Builtins() {
		if b.Access == AccessUnsandboxed && (!b.Terminal || !allowExec) {
			c.disable(b.Name)
		}
	}
	return nil
}

func (c *Config) disable(name string) {
	plugin := c.Plugins[name]
	plugin.Enabled = false
	c.Plugins[name] = plugin
}
