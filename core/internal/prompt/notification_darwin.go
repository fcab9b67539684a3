package prompt

import (
	"context"
	"errors"
)

// SessionBus gives the address of the desktop's D-Bus, which macOS lacks.
func SessionBus() string { return "" }

func openNotifications(context.Context) (Desktop, error) { return nil, errors.ErrUnsupported }
