package bridge

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/plugin"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

func TestOnlyLoadedPluginsHaveToolsButAFormatThatIsOffIsKnown(t *testing.T) {
	manifest := func(name string) host.Manifest {
		return host.Manifest{Tools: []host.ToolSpec{{Name: name}}, Formats: []host.FormatSpec{{Extensions: []string{"." + name}}}}
	}
	plugins := []*plugin.Plugin{
		{Name: "off", Builtin: config.Builtin{Extensions: []string{".off"}}},
		{Name: "broken", Config: config.Plugin{Enabled: true}, Manifest: manifest("broken"), Err: errors.New("it crashed")},
		{Name: "good", Config: config.Plugin{Enabled: true}, Manifest: manifest("good")},
	}
	if tools := toolsOf(plugins, nil); len(tools) != 1 || tools[0].Name != "good" || tools[0].Plugin != "good" {
		t.Errorf("the tools are %+v", tools)
	}
	if got := formatsOf(plugins); !slices.Equal(got.extensions, []string{".good", ".off"}) || got.owners[".off"].owner != plugins[0] {
		t.Errorf("the formats are %+v", got)
	}
}

func TestAPluginThatIsChangingFilesGetsAMomentAfterACancel(t *testing.T) {
	for changing, want := range map[bool]time.Duration{false: 0, true: 5 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			safe, done := withGraceForChanges(ctx, func() bool { return changing })
			defer done()
			began := time.Now()
			cancel()
			if <-safe.Done(); time.Since(began) != want {
				t.Errorf("changing %v: it had %s", changing, time.Since(began))
			}
		})
	}
}

func TestAFencedPluginFindsNoPrograms(t *testing.T) {
	if _, err := (machine{grant: config.AccessWrite}).FindProgram(t.Context(), "sh"); !errors.Is(err, sdk.Refused) {
		t.Errorf("got %v", err)
	}
}
