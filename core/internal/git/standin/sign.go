package standin

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/paddock-mcp/paddock/core/internal/git/wire"
)

// sign takes the arguments that git gives gpg, gpgsm or ssh-keygen. Only signing needs the relay.
func sign(args []string) (int, error) {
	if len(args) > 2 && args[0] == "-Y" && args[1] == "sign" {
		file := args[len(args)-1]
		object, err := os.ReadFile(file)
		if err != nil {
			return 0, err
		}
		reply, err := askSignature(wire.Sign{Format: "ssh", Key: query("config", "user.signingKey"), Object: object})
		if err == nil && reply.Status == 0 {
			err = os.WriteFile(file+".sig", reply.Output, 0o600)
		}
		return reply.Status, err
	}
	if slices.Contains(args, "-Y") {
		return become("ssh-keygen", args)
	}
	if !slices.Contains(args, "-bsau") {
		return become("gpg", args)
	}
	object, err := io.ReadAll(os.Stdin)
	if err != nil {
		return 0, err
	}
	reply, err := askSignature(wire.Sign{Format: cmp.Or(query("config", "gpg.format"), "openpgp"), Key: args[len(args)-1], Object: object})
	_, outErr := os.Stdout.Write(reply.Output)
	return reply.Status, errors.Join(err, outErr)
}

func askSignature(s wire.Sign) (wire.Reply, error) {
	reply, err := wire.Ask(wire.Request{Sign: &s})
	_, _ = os.Stderr.Write(reply.Log) // git reads gpg's status there, and fails without it
	return reply, err
}
