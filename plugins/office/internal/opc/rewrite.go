package opc

import (
	"archive/zip"
	"bytes"
	"maps"
	"slices"
	"strings"
)

// Rewrite returns the package with the named parts replaced, added or, where the
// content is nil, removed. Every other part is copied without being unpacked.
func (p *Package) Rewrite(changes map[string][]byte) ([]byte, error) {
	changed := make(map[string][]byte, len(changes))
	for name, content := range changes {
		changed[key(name)] = content
	}
	var out bytes.Buffer
	w := newWriter(&out)
	for _, f := range p.archive.File {
		var err error
		switch content, ok := changed[key(f.Name)]; {
		case p.parts[key(f.Name)] != f: // A later entry of this name is the one that counts.
		case strings.HasSuffix(f.Name, "/"): // Copy refuses a folder that was stored compressed.
			_, err = w.Create(f.Name)
		case !ok:
			err = w.Copy(f)
		default:
			err = store(w, f.Name, content)
		}
		if err != nil {
			return nil, Damaged(f.Name, err)
		}
		if out.Len() > 2*MaxFileSize { // Entries can share their stored bytes, and copies do not.
			return nil, Damaged(f.Name, zip.ErrFormat)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if p.parts[key(name)] == nil {
			if err := store(w, name, changes[name]); err != nil {
				return nil, err
			}
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// store adds a part, unless its content is nil. Like Office, it dates each part
// 1 January 1980 and gives it no extra fields.
func store(w *zip.Writer, name string, content []byte) error {
	if content == nil {
		return nil
	}
	part, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, ModifiedDate: 1<<5 | 1}) //nolint:staticcheck // Modified would add an extra field.
	if err != nil {
		return err
	}
	_, err = part.Write(content)
	return err
}
