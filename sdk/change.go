package sdk

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"

	"github.com/paddock-mcp/paddock/sdk/internal/fsop"
	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// ChangeKind is what a [Change] does.
type ChangeKind string

// The kinds of change. The first three write through a link, and Copy reads
// through one; Remove and Rename act on the link itself.
const (
	// Create makes a file, and fails with [AlreadyExists] if the name is taken.
	Create ChangeKind = "create"
	// Overwrite makes or replaces a file, keeping its mode, its extended
	// attributes and its links.
	Overwrite ChangeKind = "overwrite"
	// Append adds to a file, making it if need be.
	Append ChangeKind = "append"
	// Remove deletes a file, or a folder with all that it holds.
	Remove ChangeKind = "remove"
	// Rename moves a file or a folder, across volumes too. It never replaces.
	Rename ChangeKind = "rename"
	// Copy copies a file, or a folder with all that it holds, keeping modes, times
	// and the links inside. It never replaces.
	Copy ChangeKind = "copy"
	// Mkdir makes a folder and its parents, unless they are there.
	Mkdir ChangeKind = "mkdir"
)

// Change is one step of [Call.Apply].
type Change struct {
	Kind ChangeKind `json:"kind"`
	Path string     `json:"path"`
	// To is where Rename and Copy put Path.
	To string `json:"to,omitempty"`
	// Data is what Create, Overwrite and Append write.
	Data []byte `json:"-"`
	// Perm sets a written file's permissions. With zero, an existing file keeps
	// its own and a new one gets the user's default.
	Perm fs.FileMode `json:"-"`
	// MakeDirs makes the missing parents of Path, or of To.
	MakeDirs bool `json:"make_dirs,omitempty"`
	// Was, unless nil, is what the file must still hold. If someone else has
	// changed it, the result is [Conflict].
	Was []byte `json:"-"`
}

// step is a change as Paddock hears of it: see host.Step.
type step struct {
	Change
	SHA256 string `json:"sha256,omitempty"`
}

// Apply makes the changes in order: all of them, or none. Paddock first checks
// them against the user's rules, waits for other calls that are changing the
// same paths, and saves what undo needs; it adds the undo id to the reply. What undo
// has no room for fails with [TooLarge]. A reader never sees half a file, except after Append.
func (c *Call) Apply(ctx context.Context, changes ...Change) error {
	steps := make([]step, len(changes))
	for i, change := range changes {
		steps[i].Change = change
		if len(changes) > 1 && (change.Kind == Create || change.Kind == Overwrite) {
			steps[i].SHA256 = fmt.Sprintf("%x", sha256.Sum256(change.Data))
		}
	}
	prepared, err := wire.Ask[wire.Prepared](ctx, c, wire.OpPrepare, steps)
	if err != nil {
		return err
	}
	ops := make([]fsop.Op, len(changes))
	for i, change := range changes {
		ops[i] = fsop.Op{
			Kind: fsop.Kind(change.Kind), Path: prepared.Targets[i].Path, To: prepared.Targets[i].To,
			Data: change.Data, Perm: change.Perm, MakeDirs: change.MakeDirs, Was: change.Was,
		}
	}
	if err := fsop.Apply(ops, prepared.TempPrefix); err != nil {
		return AsError(err)
	}
	return nil
}

// Check returns the refusal that [Call.Apply] would meet, and changes nothing.
func (c *Call) Check(ctx context.Context, changes ...Change) error {
	_, err := wire.Ask[wire.Nothing](ctx, c, wire.OpCheck, changes)
	return err
}

// Lock waits until no other call, in any Paddock server, is changing the paths,
// and keeps them until this call ends. Call it once, with every path, before
// reading files in order to change them.
func (c *Call) Lock(ctx context.Context, paths ...string) error {
	_, err := wire.Ask[wire.Nothing](ctx, c, wire.OpLock, paths)
	return err
}

// WriteFile applies one [Overwrite].
func (c *Call) WriteFile(ctx context.Context, path string, data []byte) error {
	return c.Apply(ctx, Change{Kind: Overwrite, Path: path, Data: data})
}

// Remove applies one [Remove].
func (c *Call) Remove(ctx context.Context, path string) error {
	return c.Apply(ctx, Change{Kind: Remove, Path: path})
}

// Rename applies one [Rename], and makes the parents that it needs.
func (c *Call) Rename(ctx context.Context, from, to string) error {
	return c.Apply(ctx, Change{Kind: Rename, Path: from, To: to, MakeDirs: true})
}
