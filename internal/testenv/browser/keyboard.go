package browser

import (
	"context"
	"strconv"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// mostTabStops is more than any page under test has.
const mostTabStops = 100

// Press sends keys to whatever has the focus.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	run(tab, chromedp.KeyEvent(keys))
}

// Submit presses a key that loads a page, and returns that page's status.
func (tab *Tab) Submit(key string) int {
	tab.t.Helper()
	return tab.load(chromedp.KeyEvent(key))
}

// TabTo presses Tab until the focus is on a match, where it must be seen.
func (tab *Tab) TabTo(selector string) {
	tab.t.Helper()
	for range mostTabStops {
		tab.Press(kb.Tab)
		if run(tab, chromedp.Evaluate[bool](`document.activeElement.matches(`+strconv.Quote(selector)+`)`)) {
			if tab.Evaluate(`getComputedStyle(document.activeElement).outlineStyle`) == "none" {
				tab.t.Errorf("the focus on %s cannot be seen", selector)
			}
			return
		}
	}
	tab.t.Fatalf("the Tab key never reaches %s", selector)
}

// Clipboard waits for a button to say "Copied", and returns what would be pasted.
func (tab *Tab) Clipboard(button string) string {
	tab.t.Helper()
	run(tab, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.CallBrowser(ctx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
			Permission: &cdpbrowser.PermissionDescriptor{Name: "clipboard-read"}, Setting: cdpbrowser.PermissionSettingGranted,
		})
		return err
	}))
	// The word may have come and gone on a busy machine, so the wait ends either way.
	return run(tab, chromedp.Evaluate[string](`(async () => {
		const button = document.querySelector(`+strconv.Quote(button)+`);
		for (let n = 0; n < 200 && button.textContent !== "Copied"; n++) await new Promise((done) => setTimeout(done, 25));
		return navigator.clipboard.readText();
	})()`, chromedp.EvalAwaitPromise))
}
