package test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/test/rig"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the pages")

// TestPictures photographs each page after a short session: wide and narrow, light and dark.
func TestPictures(t *testing.T) {
	if *screenshots == "" {
		t.Skip("it needs -screenshots")
	}
	m := rig.New(t)
	m.Put(".config/fontconfig/fonts.conf", `<fontconfig>
		<alias binding="strong"><family>sans-serif</family><prefer><family>Inter</family></prefer></alias>
		<alias binding="strong"><family>monospace</family><prefer><family>JetBrains Mono</family></prefer></alias></fontconfig>`)
	b := m.Browser()
	photograph := func(tab *rig.Tab, name string, width, height int) {
		for _, scheme := range []string{"dark", "light"} {
			tab.Scheme(scheme)
			tab.Eval(fmt.Sprintf(`window.bridge?.setHostContext({theme: %q}), document.activeElement.blur()`, scheme))
			for shape, width := range map[string]int{"wide": width, "narrow": 390} {
				tab.Resize(width, height)
				tab.Eval(`new Promise((drawn) => setTimeout(drawn, 300, scrollTo(0, 0)))`)
				rig.Must(t, os.WriteFile(filepath.Join(*screenshots, name+"-"+shape+"-"+scheme+".png"), tab.Photograph(), 0o644))
			}
		}
		tab.Resize(width, height)
	}

	s := m.Attach(m.Command(context.Background(), filepath.Join(m.Bin, "paddock")))
	s.Send("initialize", rig.Args{"protocolVersion": "2025-11-25", "capabilities": rig.Args{}, "clientInfo": rig.Args{"name": "demo"}}).Result(&struct{}{})
	m.Put("code/shop/price.py", "def total(items, rate):\n    net = sum(item.price for item in items)\n    return round(net * rate)\n")
	for i := range 214 {
		m.Put(fmt.Sprintf("Downloads/old-scans/scan-%03d.jpg", i), strings.Repeat("\x00\xff", 60_000))
	}
	s.Call("write_file", rig.Args{"path": "~/Documents/offer.docx", "make_dirs": true, "why": "Draft the offer for the garden project",
		"content": "# Garden project\n\nWe can start on 3 May, and will need about three weeks.\n\nThe price is €4,800, with plants and delivery.\n"}).OK()
	m.Put(".npmrc", "//registry.example.invalid/:_authToken="+rig.Secret+"\n")
	m.CLI("approve", "--always", s.Call("request_access", rig.Args{"read": []string{"~/.npmrc"}, "why": "Install from the private registry"}).Find(`paddock approve (\w+)`))
	s.Call("edit_file", rig.Args{"path": "~/code/shop/price.py", "old_string": "round(net * rate)", "new_string": "round(net * (1 + rate), 2)", "why": "Add the tax to the total"}).OK()
	s.Run("python3 price.py", rig.Args{"cwd": "code/shop", "why": "Check that it still runs"}).Exits(0)
	s.Call("read_file", rig.Args{"path": "~/.ssh/id_standin"}).Fails("refused")
	s.Run("rm -rf ~/Downloads/old-scans", rig.Args{"why": "Clear out the old scans"}).Exits(0)
	s.Call("edit_file", rig.Args{"path": "~/Documents/offer.docx", "old_string": "4,800", "new_string": "5,200", "why": "Put the new price into the offer"}).OK()

	tab := b.Open(t, startSite(t, m, "ui", "--no-open").url())
	tab.Click("summary | Put the new price")
	tab.Sees("ins")
	photograph(tab, "activity", 1080, 669)
	askForAccess(s, "~/.zshrc", "Add the new tool to your PATH")
	tab.Click("summary | Put the new price")
	tab.Click("summary | Add the tax")
	tab.Click("button | Undo back to here")
	tab.Sees(".plan", ".request button.allow:enabled")
	photograph(tab, "questions", 1080, 1400)

	tab = b.Open(t, startHost(t, startWithCards(m))(`{}`))
	tab.EnterFrame()
	tab.Click("summary | Put the new price")
	tab.Sees("ins")
	photograph(tab, "card", 680, 500)

	relay := openRelay(t, b, startRelay(t, m, "--no-open", "--allow-exec"))
	relay.submit(readBlock)
	relay.gives(1, done, "alpha")
	relay.submit(block("run", `{"command": "ls missing"}`))
	relay.allow()
	relay.gives(2, failed, "missing")
	photograph(relay.Tab, "relay", 860, 1000)
	relay.submit(block("write_file", fmt.Sprintf(`{"content": %q, "path": "notes.md", "mode": "overwrite"}`, strings.Repeat("A line of the notes.\n", 50))))
	relay.Sees("#confirm")
	photograph(relay.Tab, "confirm", 860, 1000)
}
