package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/flaketender/flaketender/internal/demo"
	"github.com/flaketender/flaketender/internal/triage"
)

const (
	storyOpening = "**flaketender demo.** The server is the real one with its default settings, " +
		"and every build and sweep really runs the tests of a small Go project, so the numbers differ each time. " +
		"Only GitHub, the people and the clock are simulated. Of an edited comment, only what is new is shown."
	threadsOpening = "**flaketender demo.** The server is the real one; GitHub and the clock are simulated. " +
		"Each thread is posted a comment at a time in an empty repository, " +
		"so no test is looked up or run and no link is followed. Every poster has write access."
)

type demoFlags struct {
	serve bool
	port  int
}

func (a *app) demoCommand() *cobra.Command {
	var f demoFlags
	cmd := &cobra.Command{
		Use:   "demo [THREAD...]",
		Short: "Watch the bot take two flaky tests from report to close, with no account or network",
		Long: "Watch the bot take two flaky tests from report to close. It needs only Go: the server and the\n" +
			"test runs are real, and GitHub, the people and the clock are simulated.\n\n" +
			"With THREAD, which is anything that `triage` reads, it plays that thread a comment at a time instead.",
		RunE: func(cmd *cobra.Command, args []string) error {
			err := a.demo(cmd, args, f)
			if err != nil && cmd.Context().Err() != nil {
				return errors.New("the demo was interrupted")
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&f.serve, "serve", false, "afterwards, keep the dashboard and the threads up until Ctrl-C")
	cmd.Flags().IntVar(&f.port, "port", 0, "the dashboard's port on 127.0.0.1 (default: a free one)")
	return cmd
}

func (a *app) demo(cmd *cobra.Command, files []string, f demoFlags) (err error) {
	if f.port < 0 || f.port > math.MaxUint16 {
		return fmt.Errorf("--port is %d; give 1 to %d", f.port, math.MaxUint16)
	}
	threads := make([]triage.Thread, len(files))
	for n, file := range files {
		if threads[n], err = loadThread(cmd, file); err != nil {
			return err
		}
	}
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	if a.json {
		out = io.Discard
	}
	screen := demoScreen(out)
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	d, err := demo.Start(ctx, demo.Options{Manifest: a.manifest, Port: f.port, OnEvent: screen.Show, Log: log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	if len(files) > 0 {
		err = playThreads(ctx, d, screen, files, threads)
	} else {
		err = playStory(ctx, d, screen, f.serve)
	}
	if err != nil {
		return err
	}
	if !f.serve {
		return a.print(cmd, d.Outcome(), "")
	}
	served := struct {
		DashboardURL string `json:"dashboard_url"`
		demo.Outcome
	}{d.URL(), d.Outcome()}
	if err := a.print(cmd, served, demoLinks(served.DashboardURL, served.Issues)); err != nil {
		return err
	}
	return d.Wait(ctx)
}

func playStory(ctx context.Context, d *demo.Demo, screen *demo.Screen, serving bool) error {
	began := time.Now()
	screen.Say(storyOpening)
	if err := d.Story(ctx); err != nil {
		return err
	}
	screen.Show(demo.Event{Kind: demo.Chapter, Text: "Done"})
	runs, seconds := d.Outcome().Runs, time.Since(began).Seconds()
	screen.Say(fmt.Sprintf("Both issues were closed as fixed, after %d real test runs in %.0f s.", runs, seconds))
	if serving {
		screen.Say("Playing a few more days, with two new flaky tests, so that the dashboard has open issues too.")
		return d.Sequel(ctx)
	}
	screen.Say("- `flaketender demo --serve` also shows the dashboard.\n" +
		"- `flaketender demo FILE` plays a thread of your own.\n" +
		"- `flaketender reconcile OWNER/REPO` shows what the bot would do to your issues.\n" +
		"- `flaketender serve` sets up the App.")
	return nil
}

func playThreads(
	ctx context.Context, d *demo.Demo, screen *demo.Screen, files []string, threads []triage.Thread,
) error {
	screen.Brief = true
	screen.Say(threadsOpening)
	for n, thread := range threads {
		issue, err := d.Thread(ctx, files[n], thread)
		if err != nil {
			return err
		}
		screen.Issue(issue)
	}
	return nil
}

func demoLinks(dashboard string, issues []demo.Issue) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\nThe dashboard, where Authorize signs you in with no name or password:\n\n"+
		"    %s\n\nThe threads:\n\n", dashboard)
	for _, issue := range issues {
		fmt.Fprintf(&text, "    %s\n", issue.URL)
	}
	return text.String() + "\nCtrl-C stops the demo and removes its files.\n"
}

func demoScreen(out io.Writer) *demo.Screen {
	file, ok := terminal(out)
	if !ok {
		return demo.NewScreen(out, 0, false)
	}
	width, _, _ := term.GetSize(int(file.Fd())) // An unknown width is 0.
	return demo.NewScreen(file, width, os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}
