package tools

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"unicode"

	"github.com/paddock-mcp/paddock/plugins/system/internal/desktop"
	"github.com/paddock-mcp/paddock/sdk"
)

var schemePrefix = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*):`)

type openArgs struct {
	Target string `json:"target,omitempty" jsonschema:"http(s) URL or path"`
	App    string `json:"app,omitempty" jsonschema:"App to start, or to open target in"`
}

// openCall is the part of [sdk.Call] that open uses.
type openCall interface {
	desktop.Host
	CheckHost(ctx context.Context, host string) error
	OutsideSandbox() bool
	// Rival keeps the file tools off path for this call, and names a job that could still change it, if there is one.
	Rival(ctx context.Context, path string) (string, error)
}

func (t *tools) open(ctx context.Context, c *sdk.Call, in openArgs) (string, error) {
	return open(ctx, respelling{withJobs{c}, kernelSpelling}, t.desktop, in)
}

// open vets the app before the target, so that little time passes between a file's check and its use.
func open(ctx context.Context, c openCall, d desktop.Desktop, in openArgs) (string, error) {
	if in.Target == "" && in.App == "" {
		return "", sdk.Errorf(sdk.InvalidArgument, "target or app is required")
	}
	if strings.ContainsFunc(in.Target+in.App, unicode.IsControl) {
		return "", sdk.Errorf(sdk.InvalidArgument, "target and app cannot hold control characters")
	}
	app, err := vetApp(ctx, c, d, in.App)
	if err != nil {
		return "", err
	}
	target, err := vetTarget(ctx, c, in.Target)
	if err != nil {
		return "", err
	}
	effect, err := d.Open(ctx, c, target.Target, app)
	done := "opened " + target.name
	switch {
	case in.Target == "":
		done += app.Name
	case app != nil:
		done += " in " + app.Name
	}
	return report(done, effect) + target.note, err
}

func vetApp(ctx context.Context, c openCall, d desktop.Desktop, name string) (*desktop.App, error) {
	if name == "" {
		return nil, nil
	}
	app, err := d.FindApp(ctx, c, name)
	if err != nil {
		return nil, err
	}
	// Home counts even where it is protected: what is installed there loads code from the rest of it.
	home, homeErr := c.Resolve(ctx, "~")
	for _, file := range app.Files {
		info, err := c.Resolve(ctx, file)
		if err != nil {
			return nil, err
		}
		inHome := homeErr == nil && (strings.HasPrefix(info.Real, home.Real+"/") || strings.HasPrefix(info.Path, home.Path+"/"))
		if (info.Writable || inHome) && !c.OutsideSandbox() {
			return nil, needsOutside(app.Name, "it runs from "+info.Path+", in home or a writable root")
		}
	}
	if app.RunsCode && !c.OutsideSandbox() {
		return nil, needsOutside(app.Name, "it is a terminal or an interpreter, or runs code as they do")
	}
	return &app, nil
}

// vetted is a target that may be opened, with its name and any note for the reply.
type vetted struct {
	desktop.Target
	name, note string
}

func vetTarget(ctx context.Context, c openCall, target string) (vetted, error) {
	if target == "" {
		return vetted{}, nil
	}
	scheme := strings.ToLower(strings.TrimSuffix(schemePrefix.FindString(target), ":"))
	if scheme == "http" || scheme == "https" {
		page, err := vetURL(ctx, c, target)
		return vetted{Target: page, name: page.URL}, err
	}
	info, err := c.Resolve(ctx, target)
	var stat os.FileInfo
	if err == nil {
		stat, err = os.Lstat(info.Real)
	}
	switch {
	case err != nil && scheme != "": // a file's name may have a colon in it too
		return vetted{}, refusal("open takes no URLs of the scheme %s", scheme).
			WithHint("give a file as a plain path, and a web page with http:// or https://")
	case os.IsNotExist(err):
		return vetted{}, sdk.Errorf(sdk.NotFound, "%s does not exist", info.Path).WithHint("a web page needs http:// or https://")
	case err != nil:
		return vetted{}, err
	case !stat.IsDir() && !stat.Mode().IsRegular():
		return vetted{}, sdk.Errorf(sdk.Unsupported, "%s is neither a file nor a folder", info.Path)
	case strings.ContainsFunc(info.Real, unicode.IsControl):
		return vetted{}, refusal("%s leads to a name with control characters", info.Path)
	case c.OutsideSandbox():
		return vetted{Target: desktop.Target{Path: info.Real}, name: info.Real}, nil
	}
	return vetFile(ctx, c, info, stat.IsDir())
}

// vetFile sees to it that the desktop, which goes by names, gets what was checked.
func vetFile(ctx context.Context, c openCall, info sdk.PathInfo, isDir bool) (v vetted, err error) {
	v = vetted{Target: desktop.Target{Path: info.Real, Doubtful: isDir && extension(info.Real) != ""}, name: info.Real}
	rival := ""
	if info.Writable {
		if rival, err = c.Rival(ctx, info.Real); err != nil {
			return v, err
		}
	}
	risk, err := riskOf(info.Real)
	switch {
	case err != nil || risk != "" || rival == "":
	case isDir:
		v.Path, v.Doubtful = v.Path+"/", true // no file answers to that name
	default:
		if v.Path, err = privateCopy(c.CacheDir(), info.Real, rival); err == nil {
			risk, err = riskOf(v.Path)
		}
		v.note = fmt.Sprintf("\n[paddock: the user got a read-only copy, because %s is running and could have swapped the file;"+
			" to edit it they can open it themselves]", rival)
	}
	if err == nil && risk != "" {
		err = needsOutside(info.Path, risk)
	}
	return v, err
}

func vetURL(ctx context.Context, c openCall, text string) (desktop.Target, error) {
	// Browsers read a backslash as a slash, and so could see another host than the one checked here.
	u, err := url.Parse(strings.NewReplacer(" ", "%20", `"`, "%22", "`", "%60").Replace(text))
	if err != nil || u.Hostname() == "" || strings.Contains(text, `\`) {
		return desktop.Target{}, sdk.Errorf(sdk.InvalidArgument, "target %q is not a valid URL", text).
			WithHint(`write it as https://host/path, with %%5C for \`)
	}
	return desktop.Target{URL: u.String()}, c.CheckHost(ctx, u.Hostname())
}

func refusal(format string, args ...any) *sdk.Error {
	const rule = "built-in: open"
	return &sdk.Error{Code: sdk.Refused, Rule: rule, Message: fmt.Sprintf(format, args...) + " (" + rule + ")"}
}

func needsOutside(what, risk string) error {
	return refusal("%s could run code outside the fence: %s", what, risk).
		WithHint("the user can open it themselves; only if they plainly asked for this, use outside_sandbox with a why")
}
