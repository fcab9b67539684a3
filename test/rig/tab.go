package rig

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// Tab is a page in a [Browser]. Its keys and clicks reach the page as a person's do.
//
// A target is a CSS selector, and then optionally " | " and text that the element must hold.
// It stands for the first such element that is visible.
type Tab struct {
	// Dialogs has the kind of each dialog that the page has raised. All are accepted.
	Dialogs []string

	t        testing.TB
	browser  *Browser
	session  string
	document string  // an expression
	x, y     float64 // of the last click
}

// EnterFrame makes the page's frame the document of all that follows. It must lie at the top left corner.
func (tab *Tab) EnterFrame() { tab.document = `document.querySelector("iframe").contentDocument` }

// Go opens an address.
func (tab *Tab) Go(url string) { tab.do("Page.navigate", Args{"url": url}, nil) }

// Reload loads the page again, and waits until it has.
func (tab *Tab) Reload() {
	tab.t.Helper()
	tab.Eval(`window.earlier = true`)
	tab.do("Page.reload", nil, nil)
	tab.Await(`!window.earlier && document.readyState == "complete"`)
}

// Resize sets the size of the window.
func (tab *Tab) Resize(width, height int) {
	tab.do("Emulation.setDeviceMetricsOverride", Args{"width": width, "height": height, "deviceScaleFactor": 0, "mobile": false}, nil)
}

// Scheme sets the system's colours: "light" or "dark".
func (tab *Tab) Scheme(name string) {
	tab.do("Emulation.setEmulatedMedia", Args{"features": []Args{{"name": "prefers-color-scheme", "value": name}}}, nil)
}

// Photograph returns the window as a PNG, with two pixels to each of its own.
func (tab *Tab) Photograph() []byte {
	var window Args
	Must(tab.t, json.Unmarshal([]byte(tab.Eval(`JSON.stringify({x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, scale: 2})`)), &window))
	var picture struct{ Data []byte }
	tab.do("Page.captureScreenshot", Args{"clip": window}, &picture)
	return picture.Data
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

// Eval returns the value of a JavaScript expression as a string, or "" if it fails. In
// it, all(target) lists the elements that match, and $(target) is the first.
func (tab *Tab) Eval(expression string) string {
	tab.t.Helper()
	const script = `(async (document) => {
		const all = (target) => {
			const [selector, text = ""] = target.split(" | ");
			return [...document.querySelectorAll(selector)].filter((e) => e.textContent.includes(text) && e.checkVisibility());
		};
		const $ = (target) => all(target)[0];
		try { return String(await (%s)); } catch { return ""; }
	})(%s)`
	var reply struct{ Result struct{ Value string } }
	tab.do("Runtime.evaluate", Args{"expression": fmt.Sprintf(script, expression, tab.document), "awaitPromise": true}, &reply)
	return reply.Result.Value
}

// Await waits until a JavaScript expression is true.
func (tab *Tab) Await(expression string) {
	tab.t.Helper()
	Eventually(tab.t, expression, func() bool { return tab.Eval(expression) == "true" })
}

// Sees waits until each of the targets is there.
func (tab *Tab) Sees(targets ...string) {
	tab.t.Helper()
	for _, target := range targets {
		tab.Await(fmt.Sprintf(`$(%s) != null`, quote(target)))
	}
}

// Lacks waits until a target is not there.
func (tab *Tab) Lacks(target string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf(`$(%s) == null`, quote(target)))
}

// Focused waits until a target has the focus.
func (tab *Tab) Focused(target string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf(`all(%s).includes(document.activeElement)`, quote(target)))
}

// Click waits until a target can be clicked, and clicks it.
func (tab *Tab) Click(target string) {
	tab.t.Helper()
	// The page may move between the aim and the click. A miss is kept from it, and made up for.
	const aim = `((e) => {
		if (e.disabled) return "";
		e.scrollIntoView({block: "nearest"});
		document.aim?.abort();
		document.aim = new AbortController();
		document.hit = false;
		document.addEventListener("click", (event) => {
			if (!(document.hit = e.contains(event.target))) event.preventDefault(), event.stopPropagation();
		}, {capture: true, once: true, signal: document.aim.signal});
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2].join(" ");
	})($(%s))`
	Eventually(tab.t, "a click on "+target, func() bool {
		if _, err := fmt.Sscan(tab.Eval(fmt.Sprintf(aim, quote(target))), &tab.x, &tab.y); err != nil {
			return false
		}
		tab.click(1)
		return tab.Eval(`document.hit`) == "true"
	})
}

// ClickAgain makes the last click a double one.
func (tab *Tab) ClickAgain() { tab.click(2) }

func (tab *Tab) click(count int) {
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		tab.do("Input.dispatchMouseEvent", Args{"type": kind, "x": tab.x, "y": tab.y, "button": "left", "clickCount": count}, nil)
	}
}

// Press presses keys in turn, such as "a", "Enter", "Shift+Tab" and "Control+v".
func (tab *Tab) Press(keys ...string) {
	tab.t.Helper()
	codes := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "ArrowRight": 39}
	for _, key := range keys {
		event := Args{"type": "keyDown"}
		if key == "Control+v" {
			event["commands"] = []string{"paste"} // a Mac's browser leaves that to the system
		}
		modifier, name, held := strings.Cut(key, "+")
		switch {
		case held:
			key, event["modifiers"] = name, map[string]int{"Control": 2, "Shift": 8}[modifier]
		case key == "Enter":
			event["text"] = "\r"
		case len(key) == 1:
			event["text"] = key
		}
		event["key"], event["windowsVirtualKeyCode"] = key, codes[key]
		tab.do("Input.dispatchKeyEvent", event, nil)
		tab.do("Input.dispatchKeyEvent", Args{"type": "keyUp", "key": key, "windowsVirtualKeyCode": codes[key]}, nil)
	}
}

// Type presses the key of each letter.
func (tab *Tab) Type(text string) { tab.Press(strings.Split(text, "")...) }

// Paste puts text on the browser's clipboard, and presses Ctrl+V.
func (tab *Tab) Paste(text string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf(`navigator.clipboard.writeText(%s).then(() => navigator.clipboard.readText()).then((text) => text.length > 0)`, quote(text)))
	tab.Press("Control+v")
}

// TabTo presses Tab until a target has the focus.
func (tab *Tab) TabTo(target string) {
	tab.t.Helper()
	tab.Sees(target)
	Eventually(tab.t, "Tab to reach "+target, func() bool {
		if tab.Eval(fmt.Sprintf(`$(%s) == document.activeElement`, quote(target))) == "true" {
			return true
		}
		tab.Press("Tab")
		return false
	})
}
