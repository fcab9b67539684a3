package sdk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"github.com/paddock-mcp/paddock/sdk/internal/fsop"
)

// Code is the kind of a failure. The set is closed. A Code is an error, so that
// errors.Is(err, sdk.NotFound) works on either side of the wire.
type Code string

// The codes.
const (
	Refused              Code = "refused"               // a rule forbids it
	InvalidArgument      Code = "invalid_argument"      // the call itself is wrong
	NotFound             Code = "not_found"             // what it names is not there
	AlreadyExists        Code = "already_exists"        // it would replace something unasked
	Conflict             Code = "conflict"              // things are not as the call assumed
	TooLarge             Code = "too_large"             // it is past a stated limit
	Unsupported          Code = "unsupported"           // a kind of file or request that is not handled
	PermissionMissing    Code = "permission_missing"    // the system, not Paddock, said no
	ConfirmationRequired Code = "confirmation_required" // the call must be sent again with a token
	ApprovalRequired     Code = "approval_required"     // a person must approve first
	ActionUnverified     Code = "action_unverified"     // the effect was not there when read back
	Timeout              Code = "timeout"               // it took too long
	Unavailable          Code = "unavailable"           // something that it depends on is missing
	Internal             Code = "internal"              // a fault in Paddock or the plugin
)

func (c Code) Error() string { return string(c) }

// Valid reports whether c is one of the codes.
func (c Code) Valid() bool {
	return slices.Contains([]Code{
		Refused, InvalidArgument, NotFound, AlreadyExists, Conflict, TooLarge, Unsupported, PermissionMissing,
		ConfirmationRequired, ApprovalRequired, ActionUnverified, Timeout, Unavailable, Internal,
	}, c)
}

// Error is a failure for the model to read. It is shown as "code: message",
// with a "hint: " line if there is a hint. A handler may return one as it is or
// wrapped; any other error is given a code by [AsError].
type Error struct {
	Code    Code
	Message string
	Hint    string // the way forward, if there is one
	Rule    string // for Refused: the rule, which Message also names
}

// Errorf returns an error with a code and a formatted message.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// WithHint returns a copy of e with a formatted hint.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

// Error returns the message alone, so that it reads well when wrapped.
func (e *Error) Error() string { return e.Message }

// Text returns the failure as the model sees it.
func (e *Error) Text() string {
	text := string(e.Code) + ": " + e.Message
	if e.Hint != "" {
		text += "\nhint: " + e.Hint
	}
	return text
}

// Is matches e's code, and the errors of io/fs that mean the same.
func (e *Error) Is(target error) bool {
	switch target {
	case fs.ErrNotExist:
		return e.Code == NotFound
	case fs.ErrExist:
		return e.Code == AlreadyExists
	case fs.ErrPermission:
		return e.Code == Refused || e.Code == PermissionMissing
	}
	return target == e.Code
}

// AsError gives err a code. It keeps the code, hint and rule of an [Error] that
// err wraps, knows the system's file errors and a context's, and calls the rest
// [Internal]. It returns nil for nil, and a handler may return that nil.
func AsError(err error) *Error {
	if err == nil || err == error((*Error)(nil)) { //nolint:errorlint // a nil pointer wraps nothing
		return nil
	}
	e := Error{Code: Internal}
	if coded, ok := errors.AsType[*Error](err); ok {
		e = *coded
	} else if code, ok := errors.AsType[Code](err); ok {
		e.Code = code
	} else {
		e.Code, e.Hint = classify(err, OS)
	}
	e.Message = err.Error()
	if !e.Code.Valid() {
		e.Code = Internal
	}
	return &e
}

func classify(err error, goos string) (code Code, hint string) {
	is := func(targets ...error) bool {
		return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
	}
	switch {
	case is(fs.ErrNotExist, syscall.ENOTDIR):
		return NotFound, ""
	case is(fs.ErrExist):
		return AlreadyExists, ""
	case goos == "darwin" && is(syscall.EPERM):
		return PermissionMissing, "macOS may be guarding this folder; the user can allow paddock in System Settings, at " +
			"x-apple.systempreferences:com.apple.preference.security?Privacy_FilesAndFolders"
	case goos == "darwin" && is(syscall.EDEADLK):
		return Unavailable, "the file is only in the cloud; the user can download it in Finder"
	case is(fs.ErrPermission, syscall.EROFS):
		return PermissionMissing, ""
	case is(syscall.ENOSPC, syscall.EDQUOT):
		return Unavailable, "free some disk space and try again"
	case is(syscall.EISDIR, syscall.ENAMETOOLONG, syscall.ELOOP, syscall.EINVAL):
		return InvalidArgument, ""
	case is(syscall.EFBIG):
		return TooLarge, ""
	case is(fsop.ErrChanged):
		return Conflict, "read the file again, then repeat the change"
	case is(fsop.ErrNotRegular):
		return Unsupported, ""
	case is(fsop.ErrUnverified):
		return ActionUnverified, ""
	case is(context.DeadlineExceeded):
		return Timeout, ""
	case is(context.Canceled):
		return Unavailable, ""
	}
	return Internal, ""
}
