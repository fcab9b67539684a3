package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// A jsonFile lists its servers in JSON, which may have comments.
type jsonFile struct {
	Client
	root                 hujson.Value
	bom, newline, indent string
}

func (c Client) parseJSON(data []byte) (f *jsonFile, err error) {
	f = &jsonFile{Client: c, newline: "\n", indent: "  "}
	text := bytes.Clone(bytes.TrimPrefix(data, []byte(bom)))
	f.bom = string(data[:len(data)-len(text)])
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	if bytes.Contains(text, []byte("\r\n")) {
		f.newline = "\r\n"
	}
	if f.root, err = parseJSONC(text, f.newline); err != nil {
		return nil, fmt.Errorf("it is not valid JSON (%w)", err)
	}
	top, ok := f.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	if len(top.Members) > 0 {
		before := top.Members[0].Name.BeforeExtra
		if i := bytes.LastIndexByte(before, '\n'); i >= 0 && len(bytes.TrimSpace(before[i:])) == 0 {
			f.indent = string(before[i+1:])
		}
	}
	servers, err := objectIn(top, c.Key)
	if err == nil && servers != nil {
		_, err = objectIn(servers, entryName)
	}
	return f, err
}

// parseJSONC also takes two things that editors do and hujson does not: a file
// that ends in the middle of a line comment, and one that holds only comments.
func parseJSONC(text []byte, newline string) (hujson.Value, error) {
	root, err := hujson.Parse(text)
	if err == nil {
		return root, nil
	}
	for _, ending := range []string{newline, newline + "{}" + newline} {
		if whole, err := hujson.Parse(slices.Concat(text, []byte(ending))); err == nil {
			return whole, nil
		}
	}
	return root, err
}

// objectIn returns a member that must be an object, or nil if there is none.
func objectIn(parent *hujson.Object, name string) (*hujson.Object, error) {
	i := indexOf(parent.Members, name)
	if i < 0 {
		return nil, nil
	}
	object, ok := parent.Members[i].Value.Value.(*hujson.Object)
	if !ok || indexOf(parent.Members[i+1:], name) >= 0 {
		return nil, fmt.Errorf("its %q is not one object", name)
	}
	return object, nil
}

func indexOf(members []hujson.ObjectMember, name string) int {
	return slices.IndexFunc(members, func(m hujson.ObjectMember) bool { return m.Name.Value.(hujson.Literal).String() == name })
}

// objects returns the way to Paddock's entry. Those that are missing are nil.
func (f *jsonFile) objects() (top, servers, entry *hujson.Object) {
	top = f.root.Value.(*hujson.Object)
	if servers, _ = objectIn(top, f.Key); servers != nil { // parse has checked both
		entry, _ = objectIn(servers, entryName)
	}
	return top, servers, entry
}

func (f *jsonFile) Entry() (entry Entry, found bool) {
	_, _, object := f.objects()
	if object == nil {
		return entry, false
	}
	value := hujson.Value{Value: object}.Clone()
	value.Standardize()
	_ = json.Unmarshal(value.Pack(), &entry) // a member of the wrong type counts as missing
	return entry, true
}

func (f *jsonFile) SetEntry(command string, args []string) {
	top, servers, entry := f.objects()
	old, found := f.Entry()
	if servers == nil {
		servers = &hujson.Object{}
		f.set(top, 0, f.Key, servers)
	}
	if entry == nil {
		entry = &hujson.Object{}
		f.set(servers, 1, entryName, entry)
	}
	if f.Typed && old.Type != "stdio" {
		f.set(entry, 2, "type", hujson.String("stdio"))
	}
	if old.Command != command {
		f.set(entry, 2, "command", hujson.String(command))
	}
	if !found || len(args) > 0 && !slices.Equal(old.Args, args) {
		list := &hujson.Array{}
		for i, arg := range args {
			list.Elements = append(list.Elements, hujson.Value{BeforeExtra: hujson.Extra(" "[:min(i, 1)]), Value: hujson.String(arg)})
		}
		f.set(entry, 2, "args", list)
	}
}

// set gives a member of an object, which lies at some depth, a value. A new one
// goes last, after any comments that close the object.
func (f *jsonFile) set(object *hujson.Object, depth int, name string, value hujson.ValueTrimmed) {
	if i := indexOf(object.Members, name); i >= 0 {
		object.Members[i].Value.Value = value
		return
	}
	lineAt := func(depth int) []byte { return append([]byte(f.newline), bytes.Repeat([]byte(f.indent), depth)...) }
	member := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: slices.Concat(comments(object.AfterExtra), lineAt(depth+1)), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	}
	if n := len(object.Members); n > 0 && object.Members[n-1].Value.AfterExtra != nil {
		member.Value.AfterExtra = hujson.Extra{} // the object has a trailing comma
	}
	object.Members, object.AfterExtra = append(object.Members, member), lineAt(depth)
}

// RemoveEntry keeps the comments before the entry.
func (f *jsonFile) RemoveEntry() {
	_, servers, entry := f.objects()
	if entry == nil {
		return
	}
	i := indexOf(servers.Members, entryName)
	gone := servers.Members[i]
	servers.Members = slices.Delete(servers.Members, i, i+1)
	next := &servers.AfterExtra
	if i < len(servers.Members) {
		next = &servers.Members[i].Name.BeforeExtra
	}
	if kept := comments(gone.Name.BeforeExtra); len(kept) > 0 {
		if !bytes.HasPrefix(*next, []byte(f.newline)) {
			kept = slices.Concat(kept, []byte(f.newline)) // it may be a line comment
		}
		*next = slices.Concat(kept, *next)
	}
	if i == 0 || i < len(servers.Members) {
		return
	}
	// There is a new last member. It gets a trailing comma only if the old one had one.
	last := &servers.Members[i-1].Value
	if gone.Value.AfterExtra == nil {
		servers.AfterExtra, last.AfterExtra = slices.Concat(last.AfterExtra, servers.AfterExtra), nil
	} else {
		last.AfterExtra = append(hujson.Extra{}, last.AfterExtra...)
	}
}

// comments returns extra up to the end of its last comment.
func comments(extra hujson.Extra) []byte { return bytes.TrimRight(extra, " \t\r\n") }

func (f *jsonFile) Bytes() []byte { return append([]byte(f.bom), f.root.Pack()...) }
