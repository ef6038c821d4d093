package bot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/sweep"
	"github.com/flaketender/flaketender/internal/upload"
)

// uploadsAtOnce is how many uploads are read at one time. The rest wait on disk.
const uploadsAtOnce = 2

// ErrBadToken is the error of a request whose token opens no repository.
var ErrBadToken = errors.New(
	"the upload token is unknown or was revoked; make one with `flaketender token create OWNER/REPO`")

// withToken runs work in the repository that an upload token belongs to.
func (b *Bot) withToken(ctx context.Context, token string, work func(*repository) error) error {
	switch repo, found, err := b.store.UseToken(ctx, token); {
	case err != nil:
		return err
	case !found:
		return ErrBadToken
	case !repo.Active():
		return fmt.Errorf("%w: %s is archived, or the App is suspended there", input.ErrBad, repo.FullName)
	default:
		return b.inRepository(ctx, repo, store.Job{}, work)
	}
}

// TakeResults takes an upload from any CI: a report, a log, an archive of them, or a sweep's report.
func (b *Bot) TakeResults(
	ctx context.Context, token string, from upload.Build, body io.Reader,
) (receipt upload.Receipt, err error) {
	err = b.withToken(ctx, token, func(r *repository) error {
		build, err := r.intake.UploadedBuild(from)
		if err != nil {
			return err
		}
		return b.spooled(ctx, body, func(body io.Reader) error {
			var swept *sweep.Report
			if receipt, swept, err = r.intake.TakeUpload(ctx, from, build, body); err == nil && swept != nil {
				receipt, err = r.sweeps.TakeUpload(ctx, build, *swept)
			}
			return err
		})
	})
	return receipt, err
}

// spooled saves an upload to disk before it waits for its turn, so that a slow sender holds up nobody.
func (b *Bot) spooled(ctx context.Context, body io.Reader, read func(io.Reader) error) error {
	spool, err := os.CreateTemp("", "flaketender-upload-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	size, err := io.Copy(spool, body)
	if err != nil {
		return err
	}
	if err := b.uploads.Acquire(ctx, 1); err != nil {
		return err
	}
	defer b.uploads.Release(1)
	return read(io.NewSectionReader(spool, 0, size))
}
