package tools

import (
	"context"
	"os"

	"github.com/paddock-mcp/paddock/sdk"
)

// respelling has each path judged under the kernel's name for it too. On macOS
// /users/ada, /System/Volumes/Data/Users/ada and /.vol/… all lead into home with
// no link on the way, and this plugin has no fence behind it to notice.
type respelling struct {
	openCall
	spell func(path string) (string, error)
}

func (r respelling) Resolve(ctx context.Context, path string) (sdk.PathInfo, error) {
	info, err := r.openCall.Resolve(ctx, path)
	if err != nil {
		return info, err
	}
	// Nothing else is ever opened.
	if stat, _ := os.Lstat(info.Real); stat == nil || !stat.IsDir() && !stat.Mode().IsRegular() {
		return info, nil
	}
	name, err := r.spell(info.Real)
	if err != nil || name == info.Real {
		return info, err
	}
	again, err := r.openCall.Resolve(ctx, name)
	return sdk.PathInfo{Path: info.Path, Real: again.Real, Writable: info.Writable || again.Writable}, err
}
