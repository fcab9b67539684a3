package gitdir

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"io"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

// submoduleMode marks an entry that names a commit of another repository.
const submoduleMode = 0o160000

// emptyObjects are the empty tree and the empty file, under SHA-1 and SHA-256.
// Git may name them without storing them.
var emptyObjects = []string{
	"4b825dc642cb6eb9a060e54bf8d69288fbee4904", "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
	"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
}

// An objectStore finds the objects of one repository.
type objectStore struct {
	files   Files
	folders []string   // its own, and those that it borrows from
	packs   []*os.File // the packs' .idx files
	// partial says that this is a partial clone, which lacks objects on purpose.
	partial bool
	shallow string // lists the commits whose parents are left out on purpose
	// sound holds the ids that need no further look.
	sound map[string]bool
}

func openObjects(root string, files Files) *objectStore {
	s := &objectStore{files: files, shallow: string(read(files.Source(root + "/shallow"))), sound: map[string]bool{}}
	for _, id := range emptyObjects {
		s.sound[id] = true
	}
	s.addFolder(root + "/objects")
	return s
}

func (s *objectStore) addFolder(dir string) {
	const maxFolders = 16
	dir, err := policy.Resolve(dir)
	if err != nil || slices.Contains(s.folders, dir) || len(s.folders) == maxFolders {
		return
	}
	s.folders = append(s.folders, dir)
	for _, path := range s.files.List(dir + "/pack") {
		s.partial = s.partial || strings.HasSuffix(path, ".promisor")
		if name, ok := strings.CutSuffix(path, ".idx"); ok && s.files.Source(name+".pack") != "" {
			if f, _, err := disk.Open(s.files.Source(path), os.O_RDONLY); err == nil {
				s.packs = append(s.packs, f)
			}
		}
	}
	for line := range strings.Lines(string(read(s.files.Source(dir + "/info/alternates")))) {
		s.addFolder(from(dir, strings.TrimSpace(line)))
	}
}

func (s *objectStore) close() {
	for _, f := range s.packs {
		f.Close()
	}
}

// missing returns the id of an object that is lacking, among these and all that
// they lead to, or "". It takes a packed object to be complete, as git packs
// an object along with what it leads to.
func (s *objectStore) missing(ids []string) string {
	for len(ids) > 0 {
		id := ids[len(ids)-1]
		if ids = ids[:len(ids)-1]; s.sound[id] || strings.Trim(id, "0") == "" {
			continue
		}
		if !slices.ContainsFunc(s.packs, func(idx *os.File) bool { return packed(idx, id) }) {
			source := s.loose(id)
			if source == "" {
				return id
			}
			if !s.partial {
				ids = append(ids, s.links(id, source)...)
			}
		}
		s.sound[id] = true
	}
	return ""
}

func looseName(id string) string { return "/" + id[:2] + "/" + id[2:] }

func (s *objectStore) loose(id string) (source string) {
	for _, dir := range s.folders {
		if source = s.files.Source(dir + looseName(id)); source != "" {
			break
		}
	}
	return source
}

// links returns the ids that the loose object at source names.
func (s *objectStore) links(id, source string) (ids []string) {
	f, _, err := disk.Open(source, os.O_RDONLY)
	if err != nil {
		return nil
	}
	defer f.Close()
	inflated, err := zlib.NewReader(f)
	if err != nil {
		return nil
	}
	object := bufio.NewReader(io.LimitReader(inflated, maxRead))
	header, _ := object.ReadString(0)
	if strings.HasPrefix(header, "blob ") {
		return nil
	}
	body, _ := io.ReadAll(object)
	if strings.HasPrefix(header, "tree ") {
		return treeLinks(body, len(id)/2)
	}
	for line := range strings.Lines(string(body)) { // a commit or a tag starts with its links
		key, link, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !isID(link) || key == "parent" && strings.Contains(s.shallow, id) {
			break
		}
		ids = append(ids, link)
	}
	return ids
}

// treeLinks reads a tree, each of whose entries is "mode name\0" and an id.
func treeLinks(tree []byte, idSize int) (ids []string) {
	for {
		entry, rest, _ := bytes.Cut(tree, []byte{0})
		if len(rest) < idSize {
			return ids
		}
		if !bytes.HasPrefix(entry, strconv.AppendInt(nil, submoduleMode, 8)) {
			ids = append(ids, hex.EncodeToString(rest[:idSize]))
		}
		tree = rest[idSize:]
	}
}

// packed searches a pack's index, which gitformat-pack(5) describes: after a
// header, 256 running counts by first byte, then the ids in order.
func packed(idx io.ReaderAt, id string) bool {
	const totalAt, idsAt = 8 + 255*4, 8 + 256*4
	want, _ := hex.DecodeString(id)
	got := make([]byte, len(want))
	if _, err := idx.ReadAt(got[:4], totalAt); err != nil {
		return false
	}
	_, found := sort.Find(int(binary.BigEndian.Uint32(got)), func(i int) int {
		if _, err := idx.ReadAt(got, int64(idsAt+i*len(got))); err != nil {
			return -1
		}
		return bytes.Compare(want, got)
	})
	return found
}

func isID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}
