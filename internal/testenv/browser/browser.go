// Package browser drives headless Chromium in tests. Any failure ends the test.
package browser

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/flaketender/flaketender/internal/testenv"
)

const (
	// patience is for a whole test, on a very busy machine.
	patience = 5 * time.Minute
	// phoneWidth and phoneHeight are what a common phone's browser leaves for a page.
	phoneWidth  = 390
	phoneHeight = 664
	// screenshotsVariable names a folder in which Inspect saves pictures.
	screenshotsVariable = "FLAKETENDER_SCREENSHOTS"
)

// Tab is one page of a browser with no cookies. Selectors are CSS.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

// Open starts a browser that reaches only loopback, and ends with the test.
func Open(t testing.TB) *Tab {
	t.Helper()
	// chromedp itself turns the sandbox off for root, and for no one else.
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
	)
	ctx, expire := context.WithTimeout(context.WithoutCancel(t.Context()), patience)
	t.Cleanup(expire)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(quit)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return &Tab{t, ctx}
}

// run performs any chromedp action and returns its result.
func run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	result, err := chromedp.Run(tab.ctx, action)
	if err != nil {
		tab.t.Fatalf("browser: %v", err)
	}
	return result
}

func (tab *Tab) load(action chromedp.Action[chromedp.Void]) int {
	tab.t.Helper()
	response, err := chromedp.RunResponse(tab.ctx, action)
	if err != nil {
		tab.t.Fatalf("browser: %v", err)
	}
	return int(response.Status)
}

// Visit loads an address, and returns the status after any redirects.
func (tab *Tab) Visit(url string) int {
	tab.t.Helper()
	return tab.load(chromedp.Navigate(url))
}

// Follow clicks a link or button, and returns the status of the page that it loads.
func (tab *Tab) Follow(selector string) int {
	tab.t.Helper()
	return tab.load(chromedp.Click(chromedp.CSS(selector)))
}

// FollowTwice is a double click on a form's button. The first answer is not shown: it goes to a window of its own,
// and has come by the second click.
func (tab *Tab) FollowTwice(selector string) int {
	tab.t.Helper()
	run(tab, chromedp.Evaluate[string](`(async () => {
		const form = document.querySelector(`+strconv.Quote(selector)+`).form, lost = open("", "lost");
		form.target = "lost";
		form.submit();
		while (lost.location.href === "about:blank") await new Promise((done) => setTimeout(done, 25));
		lost.close();
		return form.target = "";
	})()`, chromedp.EvalAwaitPromise))
	return tab.Follow(selector)
}

// Click clicks something that loads no page.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	run(tab, chromedp.Click(chromedp.CSS(selector)))
}

// Back goes to the page before, and waits for a match there. A page that the browser kept tells of no load.
func (tab *Tab) Back(selector string) {
	tab.t.Helper()
	tab.Evaluate(`history.back(), ""`)
	there := chromedp.Evaluate[bool](`document.readyState === "complete" && !!document.querySelector(` +
		strconv.Quote(selector) + `)`)
	for tab.ctx.Err() == nil {
		// It fails while one page gives way to the other.
		if done, _ := chromedp.Run(tab.ctx, there); done {
			return
		}
	}
	tab.t.Fatalf("Back never leads to %s", selector)
}

// Another opens a second tab, which shares the cookies.
func (tab *Tab) Another() *Tab {
	ctx, closeTab := chromedp.NewContext(tab.ctx)
	tab.t.Cleanup(closeTab)
	return &Tab{tab.t, ctx}
}

// Raise brings the tab to the front, where alone it can be clicked.
func (tab *Tab) Raise() {
	tab.t.Helper()
	run(tab, chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, page.BringToFront, cdp.Empty{})
		return err
	}))
}

// OnAPhonesFirstScreen reports whether the first match is shown whole with no scrolling.
func (tab *Tab) OnAPhonesFirstScreen(selector string) bool {
	tab.t.Helper()
	run(tab, chromedp.EmulateViewport(phoneWidth, phoneHeight))
	return run(tab, chromedp.Evaluate[bool](`((box) => box.height > 0 && box.bottom + scrollY <= innerHeight)(`+
		`document.querySelector(`+strconv.Quote(selector)+`).getBoundingClientRect())`))
}

// Type replaces the text of a field.
func (tab *Tab) Type(selector, text string) {
	tab.t.Helper()
	run(tab, chromedp.Evaluate[string](`document.querySelector(`+strconv.Quote(selector)+`).value = ""`))
	run(tab, chromedp.SendKeys(chromedp.CSS(selector), text))
}

// Reload loads the page again.
func (tab *Tab) Reload() {
	tab.t.Helper()
	tab.load(chromedp.Reload())
}

// Evaluate returns the value of a script, which must be a string.
func (tab *Tab) Evaluate(script string) string {
	tab.t.Helper()
	return run(tab, chromedp.Evaluate[string](script))
}

// Texts returns the text of every match.
func (tab *Tab) Texts(selector string) []string {
	tab.t.Helper()
	return run(tab, chromedp.Evaluate[[]string](`Array.from(document.querySelectorAll(`+strconv.Quote(selector)+
		`), (e) => e.textContent)`))
}

// Shows fails the test unless the page's visible text holds each phrase.
func (tab *Tab) Shows(phrases ...string) {
	tab.t.Helper()
	text := tab.Evaluate(`document.body.innerText`)
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			tab.t.Fatalf("the page does not show %q:\n%s", phrase, text)
		}
	}
}

// Inspect checks that the page is styled and needs no sideways scrolling, in
// light and dark and at a phone's width. With FLAKETENDER_SCREENSHOTS set, it
// saves a picture of each.
func (tab *Tab) Inspect(name string) {
	tab.t.Helper()
	for _, view := range []struct {
		name, scheme string
		width        int64
	}{{"phone", "light", phoneWidth}, {"dark", "dark", 1200}, {"light", "light", 1200}} {
		run(tab, chromedp.EmulateViewport(view.width, 700))
		run(tab, chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
			_, err := cdp.Call(ctx, target, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
			})
			return err
		}))
		if run(tab, chromedp.Evaluate[bool](`getComputedStyle(document.body).backgroundColor === "rgba(0, 0, 0, 0)"`)) {
			tab.t.Errorf("%s, %s: the stylesheet did not load", name, view.name)
		}
		if over := run(tab, chromedp.Evaluate[int](`document.documentElement.scrollWidth - innerWidth`)); over > 0 {
			tab.t.Errorf("%s, %s: the page is %d pixels too wide", name, view.name, over)
		}
		const lossless = 100
		tab.save(name+"-"+view.name, chromedp.FullScreenshot(lossless))
	}
}

// Picture saves the top of the page at twice the usual density, if FLAKETENDER_SCREENSHOTS is set.
func (tab *Tab) Picture(name string, width, height int64) {
	tab.t.Helper()
	run(tab, chromedp.EmulateViewport(width, height, chromedp.EmulateScale(2)))
	tab.Evaluate(`scrollTo(0, 0), ""`)
	tab.save(name, chromedp.CaptureScreenshot())
}

func (tab *Tab) save(name string, screenshot chromedp.Action[[]byte]) {
	tab.t.Helper()
	if dir := os.Getenv(screenshotsVariable); dir != "" {
		if err := os.WriteFile(filepath.Join(dir, name+".png"), run(tab, screenshot), 0o644); err != nil {
			tab.t.Fatal(err)
		}
	}
}
