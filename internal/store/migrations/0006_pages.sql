-- +goose Up

-- An issue that may be about a flaky test is not tracked, but is listed for a maintainer to decide.
ALTER TABLE issues ADD COLUMN unsure BIGINT NOT NULL DEFAULT 0;
CREATE INDEX issues_unsure ON issues (repo_id, number) WHERE unsure = 1;

-- Deciding once more from stored facts notes what each comment says, without which no page shows it to the public.
UPDATE issues SET due_at = 1 WHERE tracked = 1;
