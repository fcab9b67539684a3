package standin

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/git/push"
	"github.com/paddock-mcp/paddock/core/internal/git/wire"
)

// prove readies a push from the repository that this process is in. What it cannot show to keep
// the remote's commits waits for a person.
func prove(remote string, updates []push.Update) (proof wire.Proof) {
	if err := uploadLargeFiles(remote, updates); err != nil {
		return wire.Proof{Error: "Git LFS could not upload the content: " + err.Error()}
	}
	var ids strings.Builder
	for _, u := range updates {
		if !u.Creates() && !u.Deletes() {
			ids.WriteString(query("--no-replace-objects", "rev-list", "--ancestry-path", u.Old+".."+u.New) + "\n")
		}
	}
	if strings.TrimSpace(ids.String()) == "" {
		return proof
	}
	cmd := exec.Command(realProgram("git"), "--no-replace-objects", "cat-file", "--batch=%(objectsize)")
	cmd.Stdin = strings.NewReader(ids.String())
	listed, _ := cmd.Output()
	for len(listed) > 0 {
		var header []byte
		header, listed, _ = bytes.Cut(listed, []byte("\n"))
		if size, err := strconv.Atoi(string(header)); err == nil && size < len(listed) {
			proof.Commits, listed = append(proof.Commits, listed[:size]), listed[size+1:]
		}
	}
	return proof
}

// uploadLargeFiles does the work of Git LFS's hook where the fence has kept that from being
// installed, as in a global core.hooksPath. The remote would otherwise get pointers to nothing.
func uploadLargeFiles(remote string, updates []push.Update) error {
	common, hook, _ := strings.Cut(query("rev-parse", "--git-common-dir", "--git-path", "hooks/pre-push"), "\n")
	if objects, _ := os.ReadDir(common + "/lfs/objects"); len(objects) == 0 || strings.Contains(content(hook), "lfs") {
		return nil
	}
	var refs strings.Builder
	for _, u := range updates {
		fmt.Fprintln(&refs, u.Ref, u.New, u.Ref, u.Old)
	}
	cmd := command("git", "lfs", "pre-push", remote, remote)
	cmd.Stdin, cmd.Stdout = strings.NewReader(refs.String()), os.Stderr // the real output is git's
	return cmd.Run()
}
