package client

import (
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/paddock-mcp/paddock/core/internal/config/tables"
)

// A tomlFile has a table for each server.
type tomlFile struct {
	text    string
	servers string // the key of the table that holds those
}

func (c Client) parseTOML(data []byte) (*tomlFile, error) {
	f := &tomlFile{text: string(data), servers: c.Key}
	if _, err := toml.Decode(f.text, new(struct{})); err != nil {
		return nil, fmt.Errorf("it is not valid TOML (%w)", err)
	}
	trial := *f
	trial.RemoveEntry()
	_, stays := trial.Entry()
	trial.SetEntry(entryName, nil)
	if _, added := trial.Entry(); stays || !added {
		return nil, fmt.Errorf("its servers are not written under headings such as [%s]", f.key())
	}
	return f, nil
}

func (f *tomlFile) key() string { return f.servers + "." + entryName }

func (f *tomlFile) Entry() (entry Entry, found bool) {
	var top, servers map[string]toml.Primitive
	parsed, err := toml.Decode(f.text, &top)
	if err != nil || !parsed.IsDefined(f.servers, entryName) {
		return entry, false
	}
	_ = parsed.PrimitiveDecode(top[f.servers], &servers)
	_ = parsed.PrimitiveDecode(servers[entryName], &entry) // a key of the wrong type counts as missing
	return entry, true
}

func (f *tomlFile) SetEntry(command string, args []string) {
	old, _ := f.Entry()
	if len(args) == 0 {
		args = old.Args
	}
	if old.Command == command && slices.Equal(old.Args, args) {
		return
	}
	ours, _ := toml.Marshal(Entry{Command: command, Args: append([]string{}, args...)}) // strings always encode
	table := "[" + f.key() + "]\n" + string(ours)

	// A value may take several lines, and ends where they parse.
	_, body, _ := strings.Cut(tables.Get(f.text, f.key()), "\n")
	pair := ""
	for line := range strings.Lines(body) {
		pair += line
		if parsed, err := toml.Decode(pair, new(struct{})); err == nil {
			if !parsed.IsDefined("command") && !parsed.IsDefined("args") {
				table += pair
			}
			pair = ""
		}
	}
	f.text = tables.With(f.text, f.key(), table+pair)
}

func (f *tomlFile) RemoveEntry() { f.text = tables.Without(f.text, f.key()) }

func (f *tomlFile) Bytes() []byte { return []byte(f.text) }
