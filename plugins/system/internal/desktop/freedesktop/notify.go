package freedesktop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/godbus/dbus/v5"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
	"github.com/paddock-mcp/paddock/sdk"
)

const appName = "Paddock"

var escapeMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// Notify sends a notification over the session bus.
func (Desktop) Notify(ctx context.Context, _ desktop.Host, title, message string) (desktop.Effect, error) {
	service, err := notifications.dial(ctx)
	if err != nil {
		return desktop.Effect{}, err
	}
	defer service.close()

	// A title is always plain. A body is markup unless the service says otherwise.
	var capabilities []string
	if err := service.call(ctx, "GetCapabilities", &capabilities); err != nil || slices.Contains(capabilities, "body-markup") {
		message = escapeMarkup.Replace(message)
	}
	const replacesNone, noIcon, defaultExpiry = uint32(0), "", int32(-1)
	var id uint32
	err = service.call(ctx, "Notify", &id, appName, replacesNone, noIcon, title, message, []string{}, map[string]dbus.Variant{}, defaultExpiry)
	if err != nil {
		return desktop.Effect{}, err
	}
	if id == 0 {
		return desktop.Effect{}, sdk.Errorf(sdk.ActionUnverified, "the notification service gave it no id")
	}
	return desktop.Effect{Verified: true, Evidence: fmt.Sprintf("the desktop took it as number %d", id)}, nil
}
