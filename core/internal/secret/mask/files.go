package mask

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/core/internal/secret"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

const (
	// mostFolders and searchEvery bound the search below the top of a project.
	mostFolders = 200
	searchEvery = 2 * time.Second
	// mostBytes bounds what is read for keys, since a glob can name many files.
	mostBytes = 2 * secret.MaxText
)

// seen spares reading again what has not changed.
type seen struct {
	folders  map[string]folder
	files    map[string]stamp
	searched map[string]time.Time
}

// A folder is what matters of a folder's entries.
type folder struct {
	stamp           stamp
	envFiles, below []string
	isProject       bool
}

// A stamp is a version of a file. The zero stamp equals none.
type stamp struct{ info fs.FileInfo }

// stampOf gives the zero stamp to a file so new that its next change could get the same time.
func stampOf(info fs.FileInfo) stamp {
	tick := 20 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if time.Since(info.ModTime()).Abs() < tick {
		return stamp{}
	}
	return stamp{info}
}

func (s stamp) is(info fs.FileInfo) bool {
	return s.info != nil && os.SameFile(s.info, info) && s.info.Size() == info.Size() && s.info.ModTime().Equal(info.ModTime())
}

// LearnAround takes absolute paths, which need not exist. It learns the keys in those that are
// files, and the secrets in the .env files of their folders and their projects.
func (m *Masker) LearnAround(paths ...string) {
	done, bytesLeft, foldersLeft := map[string]bool{}, int64(mostBytes), 2*mostFolders
	for _, path := range paths {
		path = filepath.Clean(path)
		top := path // of the search downwards
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			if err == nil && info.Size() <= bytesLeft {
				bytesLeft -= info.Size()
				m.learnFile(path, info)
			}
			path, top = filepath.Dir(path), ""
		}
		for dir := path; !done[dir]; dir = filepath.Dir(dir) {
			done[dir] = true
			if f := m.learnFolder(dir); dir == m.home {
				break
			} else if f.isProject {
				top = dir
				break
			}
		}
		foldersLeft -= m.search(top, min(foldersLeft, mostFolders))
	}
}

// search learns from some of the folders below top, the nearest first, and says from how many.
// It keeps out of home as a whole and of ~/Library, where macOS would raise privacy dialogs.
func (m *Masker) search(top string, most int) (n int) {
	within := func(path, dir string) bool { return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/") }
	if top == "" || most == 0 || within(m.home, top) || within(top, filepath.Join(m.home, "Library")) ||
		time.Since(recall(m, &m.seen.searched, top)) < searchEvery {
		return 0
	}
	for queue := []string{top}; n < min(len(queue), most); n++ {
		queue = append(queue, m.learnFolder(queue[n]).below...)
	}
	remember(m, &m.seen.searched, top, time.Now())
	return n
}

func (m *Masker) learnFile(path string, info fs.FileInfo) {
	if !recall(m, &m.seen.files, path).is(info) {
		version := stampOf(info)
		m.LearnText(path, string(readText(path, info)))
		remember(m, &m.seen.files, path, version)
	}
}

func (m *Masker) learnFolder(dir string) folder {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return folder{}
	}
	f := recall(m, &m.seen.folders, dir)
	if !f.stamp.is(info) {
		f = list(dir, stampOf(info))
		remember(m, &m.seen.folders, dir, f)
	}
	for _, path := range f.envFiles {
		if info, err := os.Stat(path); err == nil {
			m.learnFile(path, info)
		}
	}
	return f
}

func list(dir string, version stamp) folder {
	f := folder{stamp: version}
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return f
	}
	defer file.Close()
	entries, _ := file.ReadDir(-1) // what could be read is better than nothing
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == ".git":
			f.isProject = true
		case !entry.IsDir() && secret.EnvFile(name):
			f.envFiles = append(f.envFiles, filepath.Join(dir, name))
		case entry.IsDir() && name[0] != '.' && name != "node_modules" && len(f.below) < mostFolders:
			f.below = append(f.below, filepath.Join(dir, name))
		}
	}
	return f
}

// readText reads a small file, and gives nothing for one that is not text.
func readText(path string, info fs.FileInfo) []byte {
	if !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > secret.MaxText {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may be a pipe by now
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, info.Size())
	n, _ := io.ReadFull(file, data)
	if encoding, mark := charset.FromBOM(data[:n]); mark > 0 {
		return encoding.Decode(data[mark:n])
	}
	switch data = data[:n]; {
	case bytes.IndexByte(data, 0) >= 0:
		return nil
	case secret.EnvFile(path) && !utf8.Valid(data): // as read_file shows it, and as a command's output does
		encoding, _, _ := charset.Detect(bytes.NewReader(data)) // memory can always be read
		return slices.Concat(encoding.Decode(data), []byte("\n"), bytes.ToValidUTF8(data, []byte("\uFFFD")))
	}
	return data
}

func recall[V any](m *Masker, cache *map[string]V, path string) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	return (*cache)[path]
}

func remember[V any](m *Masker, cache *map[string]V, path string, value V) {
	const most = 10_000
	m.mu.Lock()
	defer m.mu.Unlock()
	if *cache == nil || len(*cache) > most {
		*cache = map[string]V{}
	}
	(*cache)[path] = value
}
