// Package probe is the part of the self-test that runs inside the fence, as
// `paddock-fence probe`. It tries what it is told and reports what happened;
// judging is left to the core.
package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

// Main takes the path of a JSON list of [Step], and prints a JSON list with the
// [Outcome] of each. It returns the exit status.
func Main(args []string) int {
	if err := run(args); err != nil {
		fmt.Fprintln(os.Stderr, "paddock-fence probe:", err)
		return 2
	}
	return 0
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("expected one file of steps")
	}
	data, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	var steps []Step
	if err := json.Unmarshal(data, &steps); err != nil {
		return err
	}
	outcomes := make([]Outcome, len(steps))
	for i, step := range steps {
		outcomes[i] = step.Try()
	}
	return json.NewEncoder(os.Stdout).Encode(outcomes)
}
