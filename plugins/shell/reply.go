package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/sdk"
)

// mostBytes is the JSON that output may take, whatever max_output_chars is, for
// the reply to stay under 1 MB.
const mostBytes = 900_000

// jsonSize is what text takes in a reply.
func jsonSize(text string) int {
	encoded, _ := json.Marshal(text) // a string always encodes
	return len(encoded)
}

// A header is the part of a reply that only Paddock writes.
type header []string

func (h *header) notef(format string, args ...any) {
	*h = append(*h, "[paddock: "+fmt.Sprintf(format, args...)+"]")
}

func (h *header) noteGarbled() {
	h.notef("the output is not UTF-8, and \uFFFD stands for the bytes that are not; iconv converts it, and read_file reads other encodings")
}

// room is how many characters of output fit below the header, once it has also
// said what was cut. The output gets at least half of the reply.
func (h header) room(c *sdk.Call) int {
	const cutNotes = 250
	limit := c.Limits().MaxOutputChars
	return max(limit/2, limit-utf8.RuneCountInString(strings.Join(h, "\n"))-cutNotes)
}

func (h header) over(output string) sdk.Result {
	return sdk.Result{Text: strings.Join(h, "\n") + "\n\n" + output, Fitted: true}
}

// duration reads a number of seconds, of any size.
func duration(seconds float64) time.Duration {
	return time.Duration(min(seconds, math.MaxInt32) * float64(time.Second))
}

// inSeconds writes a duration as it would be given: "2", "0.5".
func inSeconds(d time.Duration) string {
	return strconv.FormatFloat(d.Round(time.Millisecond).Seconds(), 'f', -1, 64)
}

// progress tells the client every few seconds that a wait goes on, until the
// function it returns is called.
func progress(c *sdk.Call, what string) (stop func()) {
	began := time.Now()
	done := make(chan struct{})
	var telling sync.WaitGroup
	telling.Go(func() {
		for pause := time.Second; ; pause = 2 * time.Second {
			select {
			case <-done:
				return
			case <-time.After(pause):
				c.Progress(fmt.Sprintf("%s for %.0f s", what, time.Since(began).Seconds()))
			}
		}
	})
	return func() {
		close(done)
		telling.Wait()
	}
}
