package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/test/rig"
)

// field holds the contenders.
type field struct {
	t               testing.TB
	paddock, dc, fs *server
}

func newField(t testing.TB, withPeers bool) *field {
	f := &field{t: t, paddock: newServer(rig.New(t), "Paddock", filepath.Join(rig.Bin, "paddock"))}
	if withPeers {
		f.dc, f.fs = installPeers(t)
	}
	return f
}

func (f *field) races() []race {
	return slices.Concat(f.starting(), f.commands(), f.manyFiles(), f.files(), f.documents())
}

// call times a call to a running server, whose reply must hold want.
func call(s *server, tool string, args rig.Args, want string) float64 {
	running := s.running()
	var reply rig.Reply
	defer func() { reply.OK().Has(want) }()
	return timed(func() { reply = running.Call(tool, args) })
}

// floor times a program with no server.
func (f *field) floor(name string, argv ...string) contender {
	return contender{name, func() float64 {
		cmd := f.paddock.Command(context.Background(), argv[0], argv[1:]...)
		return timed(func() {
			_, err := cmd.Output()
			rig.Must(f.t, err)
		})
	}}
}

// fresh times a new server from its start until first returns.
func fresh(first func(*rig.Server)) func(*server) float64 {
	return func(s *server) float64 {
		var started *rig.Server
		defer func() {
			if s.name == "Paddock" {
				started.Close()
			} else {
				started.Kill() // one peer outlives its input
			}
		}()
		return timed(func() {
			started = s.start()
			first(started)
		})
	}
}

var (
	echo     = rig.Args{"command": "echo hi"}
	peerEcho = rig.Args{"command": "echo hi", "timeout_ms": 5000}
)

func (f *field) starting() []race {
	toList := fresh(func(s *rig.Server) { s.Tools() })
	listSize := func(s *server) float64 {
		started := s.start()
		defer started.Kill()
		return float64(started.Send("tools/list", nil).Result(&struct{}{}).Size) / 1000
	}
	idle := func(use func(*rig.Server)) func(*server) float64 {
		return func(s *server) float64 {
			started := s.start()
			defer started.Kill()
			use(started)
			time.Sleep(2 * time.Second)
			return memory(started)
		}
	}
	listed := idle(func(s *rig.Server) { s.Tools() })
	used := idle(func(s *rig.Server) {
		s.Call("run", echo).OK()
		s.Call("read_file", rig.Args{"path": ".zshrc"}).OK()
	})
	races := []race{
		{"Start to `tools/list`", "ms", 15, f.paddock.as(toList).sample, []contender{f.fs.as(toList), f.dc.as(toList)}},
		{
			"Start to the first command's result", "ms", 9, f.paddock.as(fresh(func(s *rig.Server) { s.Call("run", echo).Exits(0) })).sample,
			[]contender{f.dc.as(fresh(func(s *rig.Server) { s.Call("start_process", peerEcho).OK() }))},
		},
		{"`tools/list` size", "KB", 1, f.paddock.as(listSize).sample, []contender{f.dc.as(listSize)}},
	}
	if runtime.GOOS == "linux" {
		races = append(races,
			race{"Idle memory, PSS of all processes", "MB", 3, f.paddock.as(listed).sample, []contender{f.fs.as(listed), f.dc.as(listed)}},
			race{"The same, after a command and a read", "MB", 3, f.paddock.as(used).sample, []contender{f.fs.as(listed)}},
		)
	}
	return races
}

func (f *field) commands() []race {
	const flood = "head -c 500000000 /dev/zero"
	return []race{
		{"`echo hi`", "ms", 201, func() float64 { return call(f.paddock, "run", echo, "\nhi") }, []contender{
			// That peer sometimes answers without the output.
			f.dc.as(func(s *server) float64 { return call(s, "start_process", peerEcho, "") }),
			f.floor("bash", "/bin/bash", "-c", "echo hi"),
		}},
		{"500 MB of output", "ms", 21, func() float64 { return call(f.paddock, "run", rig.Args{"command": flood}, "exit 0") }, []contender{
			f.floor("a pipe to cat", "/bin/bash", "-c", flood+" | cat >/dev/null"),
		}},
	}
}

// manyFiles races fenced commands against bare ones, on Go's src/cmd and on 5,000 tiny files.
func (f *field) manyFiles() []race {
	m := f.paddock
	noUndo := newServer(m.Machine, "the fence without undo", slices.Concat(m.argv, []string{"--config", m.Put(m.Outside+"/no-undo.toml", "[undo]\nenabled = false\n")})...)
	setUp := sync.OnceFunc(func() {
		m.Sh(`mkdir -p many; cd many; cp -R ` + goSource(f.t) + `/cmd src; chmod -R u+w src; tar cf src.tar src
			git init -q --bare src.git; git --git-dir src.git --work-tree src add -f .; git --git-dir src.git --work-tree src commit -qm all
			git -C src.git gc -q`)
		for i := range 5000 {
			m.Put(fmt.Sprintf("many/tiny/%d/%d.txt", i/50, i), "a line\n")
		}
		m.Sh("cd many; tar cf tiny.tar tiny; rm -r tiny")
	})
	row := func(title, command string) race {
		afresh := func(sample func() float64) func() float64 {
			return func() float64 {
				setUp()
				m.Sh("rm -rf many/out; sync")
				return sample()
			}
		}
		fenced := func(s *server) func() float64 {
			return afresh(func() float64 { return call(s, "run", rig.Args{"command": command, "cwd": "~/many"}, "exit 0") })
		}
		bare := f.floor("bash", "/bin/bash", "-c", "cd many; "+command)
		return race{title, "ms", 11, fenced(m), []contender{{bare.name, afresh(bare.sample)}, {noUndo.name, fenced(noUndo)}}}
	}
	return []race{
		row("Fenced `git clone` of Go's `src/cmd`", "git clone -q src.git out"),
		row("Fenced unpacking of it", "mkdir out; tar xf src.tar -C out"),
		row("Fenced unpacking of 5,000 tiny files", "mkdir out; tar xf tiny.tar -C out"),
		row("Fenced `grep -r` in `src/cmd`", "grep -rl ErrShortWrite src"),
	}
}

func goSource(t testing.TB) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	rig.Must(t, err)
	return filepath.Join(strings.TrimSpace(string(root)), "src")
}

func (f *field) files() []race {
	small := strings.Repeat(strings.Repeat("x", 63)+"\n", 64)
	read := func(tool string) func(*server) float64 {
		return func(s *server) float64 {
			if !s.Exists("small.txt") {
				s.Put("small.txt", small)
			}
			return call(s, tool, rig.Args{"path": s.Path("small.txt")}, "xxx")
		}
	}
	edit := func(oldKey, newKey string) func(*server) float64 {
		return func(s *server) float64 {
			half := strings.Repeat(small, 128)
			path := s.Put("large.txt", half+"before\n"+half)
			return call(s, "edit_file", rig.Args{"path": path, "edits": []rig.Args{{oldKey: "before", newKey: "after"}}}, "+after")
		}
	}
	source, rg := goSource(f.t), rig.NeedProgram(f.t, "rg")
	search := func(title, tool string, args rig.Args, rgArgs ...string) race {
		args["path"], args["limit"] = source, 2000
		return race{title + " in Go's source", "ms", 11, func() float64 { return call(f.paddock, tool, args, ".go") },
			[]contender{f.floor("rg", slices.Concat([]string{rg}, rgArgs, []string{source})...)}}
	}
	return []race{
		{"Read 4 KB", "ms", 1001, f.paddock.as(read("read_file")).sample, []contender{f.fs.as(read("read_text_file"))}},
		{"One edit in 1 MB", "ms", 101, f.paddock.as(edit("old_string", "new_string")).sample, []contender{f.fs.as(edit("oldText", "newText"))}},
		search("grep a word", "grep", rig.Args{"query": "ErrShortWrite"}, "-nF", "ErrShortWrite"),
		search("grep a regex", "grep", rig.Args{"query": `\w+Handshake\(`, "regex": true}, "-n", `\w+Handshake\(`),
		search("grep in any case", "grep", rig.Args{"query": "keepalives", "ignore_case": true}, "-nFi", "keepalives"),
		search("Find by name", "find_files", rig.Args{"pattern": "*reader*.go"}, "--files", "--iglob", "*reader*.go"),
	}
}

func (f *field) documents() []race {
	return []race{
		f.firstPage("First rows of a 50,000-row workbook", ".xlsx", 50_000, "item %[1]d,%[1]d,%[1]d.5,north,2024-01-02,a,b,c,7,8\n"),
		f.firstPage("First page of a 5,000-paragraph document", ".docx", 5000, "The **item %d** is described in a paragraph of about the usual length, which goes on for a line or so.\n\n"),
		f.longPDF(),
	}
}

// longPDF races read_file with no arguments but the path against the conversion of the whole file.
func (f *field) longPDF() race {
	const rounds, paragraphs = 9, 3800
	source := sync.OnceValue(func() string {
		var content strings.Builder
		for i := range paragraphs {
			fmt.Fprintf(&content, "Item %d %s\n\n", i+1, strings.Repeat("is described in a paragraph of about the usual length. ", 3))
		}
		f.paddock.running().Call("write_file", rig.Args{"path": "long.pdf", "content": content.String()}).OK()
		return f.paddock.Get("long.pdf")
	})
	next := 0
	read := func(s *server) float64 {
		next++ // A comment at its end makes it a file that no cache has seen.
		path := s.Put(fmt.Sprint("long-", next, ".pdf"), fmt.Sprint(source(), "%", next, "\n"))
		return call(s, "read_file", rig.Args{"path": path}, "Item 9 ")
	}
	whole := f.floor("pdftotext", rig.NeedProgram(f.t, "pdftotext"), f.paddock.Path("long.pdf"), "-")
	return race{"First read of a 200-page PDF", "ms", rounds, f.paddock.as(read).sample, []contender{{whole.name, func() float64 { source(); return whole.sample() }}}}
}

// firstPage races the reading of a document of many parts. Each sample is of a
// file that no cache has seen.
func (f *field) firstPage(title, extension string, parts int, part string) race {
	const rounds = 5
	versions := sync.OnceValue(func() (files []string) {
		writer := f.paddock.start()
		defer writer.Close()
		for version := range rounds + 1 {
			var content strings.Builder
			for i := range parts {
				fmt.Fprintf(&content, part, version+i+1)
			}
			name := fmt.Sprint("source-", version, extension)
			writer.Call("write_file", rig.Args{"path": name, "content": content.String()}).OK()
			files = append(files, f.paddock.Get(name))
		}
		return files
	})
	read := func(limitKey string) func(*server) float64 {
		next := 0
		return func(s *server) float64 {
			path := s.Put(fmt.Sprint("copy-", next, extension), versions()[next])
			next++
			return call(s, "read_file", rig.Args{"path": path, limitKey: 100}, "item 9")
		}
	}
	return race{title, "ms", rounds, f.paddock.as(read("limit")).sample, []contender{f.dc.as(read("length"))}}
}
