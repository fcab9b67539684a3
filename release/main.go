// Command release packs the built programs into what a release publishes: an
// archive for each system, a bundle for Claude desktop, and their checksums. The
// same programs always give the same bytes.
//
//	release VERSION DIST
//
// Run it at the repository's root, with the programs in DIST/build/OS-ARCH/.
package main

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	//go:embed manifest.json
	manifest string
	//go:embed launch.sh
	launcher []byte
)

// file is a member of an archive.
type file struct {
	name    string
	data    []byte
	program bool
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: release VERSION DIST")
	}
	if err := pack(os.Args[1], os.Args[2]); err != nil {
		log.Fatal("release: ", err)
	}
}

func pack(version, dist string) error {
	systems, err := os.ReadDir(filepath.Join(dist, "build"))
	if err != nil {
		return err
	}
	papers, err := papers()
	if err != nil {
		return err
	}
	var sums bytes.Buffer
	publish := func(name string, archive func([]file) ([]byte, error), files []file) error {
		data, err := archive(files)
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
		return os.WriteFile(filepath.Join(dist, name), data, 0o644)
	}

	bundle := append([]file{
		{name: "manifest.json", data: []byte(strings.Replace(manifest, "$VERSION", version, 1))},
		{name: "launch.sh", data: launcher, program: true},
	}, papers...)
	for _, system := range systems {
		programs, err := programsIn(filepath.Join(dist, "build", system.Name()))
		if err != nil {
			return err
		}
		name := "paddock-" + version + "-" + system.Name()
		if err := publish(name+".tar.gz", tarball, within(name, slices.Concat(programs, papers))); err != nil {
			return err
		}
		bundle = append(bundle, within(system.Name(), programs)...)
	}
	if err := publish("paddock-"+version+".mcpb", zipped, bundle); err != nil {
		return err
	}
	fmt.Print(sums.String())
	return os.WriteFile(filepath.Join(dist, "SHA256SUMS"), sums.Bytes(), 0o644)
}

// papers are the files that go with the programs.
func papers() ([]file, error) {
	notices, err := notices()
	if err != nil {
		return nil, err
	}
	files := []file{{name: "NOTICES.txt", data: notices}}
	for _, name := range []string{"LICENSE", "README.md"} {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: name, data: data})
	}
	return files, nil
}

func programsIn(dir string) (programs []file, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		programs = append(programs, file{entry.Name(), data, true})
	}
	return programs, nil
}

func within(folder string, files []file) []file {
	files = slices.Clone(files)
	for i := range files {
		files[i].name = folder + "/" + files[i].name
	}
	return files
}
