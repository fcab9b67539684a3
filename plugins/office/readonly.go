package main

import (
	"context"

	"github.com/paddock-mcp/paddock/sdk"
)

// readOnly is the format of files that are read as like's are, and never changed.
// Instead is the extension of the nearest format that Paddock writes.
func readOnly(extension string, like sdk.Format, instead string) sdk.Format {
	refusal := func(path string) error {
		return sdk.Errorf(sdk.Unsupported, "%s: Paddock reads %s files, but cannot write or edit them", path, extension).
			WithHint("write a %s, which an office program can save in that format", instead)
	}
	return sdk.Format{
		Name:       extension[1:],
		Extensions: []string{extension},
		Read:       like.Read,
		Write: func(_ context.Context, _ *sdk.Call, r sdk.WriteRequest) ([]byte, error) {
			return nil, refusal(r.Path)
		},
		Edit: func(_ context.Context, _ *sdk.Call, r sdk.EditRequest) (sdk.Edited, error) {
			return sdk.Edited{}, refusal(r.Path)
		},
		TracksChanges: like.TracksChanges,
	}
}
