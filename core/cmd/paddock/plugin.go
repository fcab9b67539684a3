package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/pluginkit"
)

type pluginCmd struct {
	List   pluginListCmd   `cmd:"" help:"List the plugins, with their access and tools."`
	New    pluginNewCmd    `cmd:"" help:"Write a working plugin and its test into a new folder."`
	Add    pluginAddCmd    `cmd:"" person:"" help:"Add a built plugin, with the access that it asks for."`
	Remove pluginRemoveCmd `cmd:"" help:"Remove a third party's plugin."`
}

type pluginListCmd struct{}

func (pluginListCmd) Run(ctx context.Context, f *flags) error {
	core, err := f.start()
	if err != nil {
		return err
	}
	defer core.Close()
	sc, err := core.Scope(ctx)
	if err != nil {
		return err
	}
	for _, plugin := range core.Plugins.All() {
		fmt.Printf("%s: %s\n", plugin.Name, plugin.State(sc))
		var offers []string
		for _, tool := range plugin.Manifest.Tools {
			offers = append(offers, tool.Name)
		}
		for _, format := range plugin.Manifest.Formats {
			offers = append(offers, format.Extensions...)
		}
		if plugin.Loaded() {
			fmt.Println(" ", strings.Join(offers, " "))
		}
	}
	return nil
}

type pluginNewCmd struct {
	Name string `arg:"" help:"The plugin's name, and its folder's."`
	SDK  string `name:"sdk" placeholder:"DIR" help:"Build against the sdk folder of a checkout."`
}

func (c *pluginNewCmd) Run() error {
	if err := pluginkit.New(c.Name, c.SDK); err != nil {
		return err
	}
	fmt.Printf(`Wrote %[1]s/, with the tool %[1]s_hello and a test. Next:

  cd %[1]s && go mod tidy && go test && go build
  paddock plugin add ./%[1]s
  paddock call %[1]s_hello name=Ada
`, c.Name)
	return nil
}

type pluginAddCmd struct {
	Path string `arg:"" help:"The built program."`
	Yes  bool   `help:"Grant what it asks for without asking."`
}

func (c *pluginAddCmd) Run(ctx context.Context, f *flags) error {
	core, err := f.start()
	if err != nil {
		return err
	}
	defer core.Close()
	settings := core.Settings.Current()
	candidate, err := pluginkit.Inspect(settings, c.Path)
	if err != nil {
		return err
	}
	if err := core.Plugins.Clash(candidate.Manifest); err != nil {
		return fmt.Errorf("%s would not be loaded: %w", candidate.Name, err)
	}
	candidate.Describe(os.Stdout)
	if !c.Yes && !agrees(ctx, "Add it?") {
		return errors.New("nothing was added; answer y, or pass --yes")
	}
	if err := candidate.Add(settings.Config); err != nil {
		return err
	}
	fmt.Printf("Added %s to %s. Restart your client to use it.\n", candidate.Name, settings.Config.Path)
	return nil
}

func agrees(ctx context.Context, question string) bool {
	fmt.Print(question, " [y/N] ")
	typed := make(chan string, 1)
	go func() {
		var answer string
		_, _ = fmt.Scanln(&answer) // no answer is a no
		typed <- strings.ToLower(answer)
	}()
	select {
	case answer := <-typed:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}

type pluginRemoveCmd struct {
	Name string `arg:"" help:"The plugin's name."`
}

func (c *pluginRemoveCmd) Run(f *flags) error {
	cfg, err := f.load()
	if err != nil {
		return err
	}
	if err := pluginkit.Remove(cfg, c.Name); err != nil {
		return err
	}
	fmt.Printf("Removed %s. Restart your client for its tools to go.\n", c.Name)
	return nil
}
