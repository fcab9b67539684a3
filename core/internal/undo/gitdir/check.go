package gitdir

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

// Files is the file system as an undo would leave it.
type Files interface {
	// Source returns where the file that path would hold can be read now, or "" for none.
	Source(path string) string
	// List returns the paths that the folder dir would hold.
	List(dir string) []string
}

// A Fault is damage that an undo would do to a repository.
type Fault struct {
	Path string
	// Reason completes a sentence that starts with the path.
	Reason string
	// Causes are the paths at which later work made it so.
	Causes []string
}

// An Undo is what taking a change back would do to one git folder.
type Undo struct {
	// Root is the git folder.
	Root  string
	Files Files
	// Changed are the paths in it that the undo writes or removes.
	Changed []string
	// Vanished holds the SHA-256 of each file that the change made and that is gone, by path.
	Vanished map[string]string
	// Since is the latest modification time that the change left in the folder.
	Since int64
}

// Faults returns the damage that the undo would do.
func (u *Undo) Faults() []Fault {
	packedRefs := parsePackedRefs(read(u.Files.Source(u.Root + "/packed-refs")))
	return slices.Concat(u.lostObjects(packedRefs), u.lostBranches(packedRefs), u.packedSince(packedRefs), u.lostParents())
}

// keepsObjects matches the files whose objects git keeps, and expects to find.
var keepsObjects = regexp.MustCompile(`^(worktrees/[^/]+/)?(HEAD|index|packed-refs|refs/.+|logs/.+)$`)

// lostObjects finds the refs, logs and indexes that would name a pruned object.
func (u *Undo) lostObjects(packedRefs map[string]string) (faults []Fault) {
	store := openObjects(u.Root, u.Files)
	defer store.close()
	var paths []string
	for _, path := range u.Changed {
		if keepsObjects.MatchString(u.name(path)) {
			paths = append(paths, path)
			for _, id := range objectsIn(path) {
				store.sound[id] = true // git keeps what is named now
			}
		}
	}
	for _, path := range paths {
		source := u.Files.Source(path)
		ids := objectsIn(source)
		if id := packedRefs[u.name(path)]; source == "" && id != "" {
			ids = []string{id} // the file was hiding this older value
		}
		if store.partial && strings.HasSuffix(path, "/index") {
			continue
		}
		if id := store.missing(ids); id != "" {
			causes := []string{u.Root + "/objects" + looseName(id), u.Root + "/objects/pack"}
			faults = append(faults, Fault{path, "would need the object " + id + ", which git has pruned", causes})
		}
	}
	return faults
}

func (u *Undo) name(path string) string { return strings.TrimPrefix(path, u.Root+"/") }

// objectsIn returns the ids that the index, ref or log at path names.
func objectsIn(path string) (ids []string) {
	data := read(path)
	if x := parseIndex(data); x != nil {
		return x.objects()
	}
	for line := range strings.Lines(string(data)) {
		words := strings.Fields(line)
		for _, word := range words[:min(len(words), 2)] { // a log's line starts with the old id and the new
			if isID(word) {
				ids = append(ids, word)
			}
		}
	}
	return ids
}

// lostBranches finds each HEAD that later work would leave on a missing branch.
// One whose branch has no commit yet looks the same, and is no fault.
func (u *Undo) lostBranches(packedRefs map[string]string) (faults []Fault) {
	packedNow := parsePackedRefs(read(u.Root + "/packed-refs"))
	hasBranches := len(packedRefs)+len(u.Files.List(u.Root+"/refs/heads")) > 0
	for _, dir := range slices.Concat([]string{u.Root}, u.Files.List(u.Root+"/worktrees"), u.Files.List(u.Root+"/refs/remotes")) {
		head := dir + "/HEAD"
		ref, symbolic := strings.CutPrefix(strings.TrimSpace(string(read(u.Files.Source(head)))), "ref: ")
		path := u.Root + "/" + ref
		if !symbolic || !filepath.IsLocal(ref) || packedRefs[ref] != "" || u.Files.Source(path) != "" {
			continue
		}
		existsNow, restored := packedNow[ref] != "" || read(path) != nil, slices.Contains(u.Changed, head)
		switch {
		case restored && !existsNow && hasBranches:
			faults = append(faults, Fault{head, "would name " + ref + ", which is gone", []string{path, u.Root + "/packed-refs"}})
		case !restored && existsNow && u.modifiedSince(head):
			faults = append(faults, Fault{head, "now names " + ref + ", which the undo would remove", []string{head}})
		}
	}
	return faults
}

// packedSince finds the new refs that look undone only because git has packed them.
func (u *Undo) packedSince(packedRefs map[string]string) (faults []Fault) {
	for path, hash := range u.Vanished {
		id, isPacked := packedRefs[u.name(path)]
		if sum := sha256.Sum256([]byte(id + "\n")); isPacked && hex.EncodeToString(sum[:]) == hash {
			faults = append(faults, Fault{path, "has moved into packed-refs", []string{path}})
		}
	}
	return faults
}

// lostParents finds a later ref that may rest on the list of commits without
// parents, if the undo changes that list.
func (u *Undo) lostParents() (faults []Fault) {
	shallow := u.Root + "/shallow"
	if !slices.Contains(u.Changed, shallow) {
		return nil
	}
	_ = disk.Walk(u.Root, func(path string, info *disk.Info, _ error) error { // it returns only SkipAll
		switch name := u.name(path); {
		case name == "objects" || name == "modules":
			return fs.SkipDir
		case keepsObjects.MatchString(name) && !IsIndex(path) && info.MTime > u.Since:
			faults = []Fault{{shallow, "may be needed by " + name + ", which has changed since", []string{path}}}
			return fs.SkipAll
		}
		return nil
	})
	return faults
}

func (u *Undo) modifiedSince(path string) bool {
	info := disk.Peek(path)
	return info != nil && info.MTime > u.Since
}

// parsePackedRefs returns the id of each ref, by name.
func parsePackedRefs(data []byte) map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(string(data)) {
		if id, name, _ := strings.Cut(strings.TrimSpace(line), " "); isID(id) {
			refs[name] = id
		}
	}
	return refs
}
