package job

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestSpoolKeepsBothEnds(t *testing.T) {
	const keep = 64
	path := filepath.Join(t.TempDir(), OutputFile)
	rapid.Check(t, func(t *rapid.T) {
		defer os.Remove(path)
		w := must(createSpool(path, keep))
		defer w.file.Close()
		var all []byte
		for _, piece := range rapid.SliceOf(rapid.SliceOfN(rapid.SampledFrom([]byte("abc\n")), 0, 100)).Draw(t, "pieces") {
			must(w.Write(piece))
			all = append(all, piece...)
		}
		s := must(OpenSpool(path))
		defer s.Close()
		size := int64(len(all))
		kept := func(offset int64) bool { return offset < keep || offset >= size-keep }
		if want := (Extent{size, int64(bytes.Count(all, []byte("\n")))}); s.Extent != want {
			t.Fatalf("extent %v, want %v", s.Extent, want)
		}

		for offset := range size {
			data, start, err := s.Read(offset, 50)
			if err != nil || len(data) == 0 || !bytes.HasPrefix(all[start:], data) || (start == offset) != kept(offset) {
				t.Fatalf("Read(%d) = %q at %d, %v", offset, data, start, err)
			}
		}
		starts := []int64{0}
		for i, b := range all {
			if b == '\n' {
				starts = append(starts, int64(i)+1)
			}
		}
		for i, start := range starts {
			line := int64(i) + 1
			offset, found, err := s.Locate(line)
			if err != nil || found < line || offset != size && offset != starts[found-1] {
				t.Fatalf("Locate(%d) = line %d at %d, %v", line, found, offset, err)
			}
			if (start == 0 || kept(start-1)) && (found != line || offset != start) {
				t.Fatalf("Locate(%d) = line %d at %d, want it at %d", line, found, offset, start)
			}
		}
	})
}

func TestSpoolNeverGivesOverwrittenBytes(t *testing.T) {
	path := filepath.Join(t.TempDir(), OutputFile)
	w := must(createSpool(path, 4096))
	defer w.file.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for offset := 0; offset < 1<<20; offset += 16 {
			must(fmt.Fprintf(w, "%015d\n", offset))
		}
	}()
	for running := true; running; {
		select {
		case <-done:
			running = false
		default:
		}
		s := must(OpenSpool(path))
		data, start, err := s.Read(4096, 4096)
		s.Close()
		if err != nil {
			t.Fatal(err)
		}
		for i := 0; i+16 <= len(data); i += 16 {
			if want := fmt.Sprintf("%015d\n", start+int64(i)); string(data[i:i+16]) != want {
				t.Fatalf("read %q, want %q", data[i:i+16], want)
			}
		}
	}
}

func FuzzSpool(f *testing.F) {
	path := filepath.Join(f.TempDir(), OutputFile)
	w := must(createSpool(path, 64))
	must(w.Write(bytes.Repeat([]byte("a line\n"), 40)))
	f.Add(must(os.ReadFile(path)), int64(20))
	f.Fuzz(func(t *testing.T, file []byte, at int64) {
		path := filepath.Join(t.TempDir(), OutputFile)
		must(0, os.WriteFile(path, file, 0o600))
		s, err := OpenSpool(path)
		if err != nil {
			return
		}
		defer s.Close()
		if data, _, _ := s.Read(max(0, at), 100); len(data) > 100 {
			t.Errorf("read %d bytes of 100", len(data))
		}
		_, _, _ = s.Locate(at) // it must return
	})
}
