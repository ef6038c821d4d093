-- +goose Up

-- A run keeps its setting. Those from before share one unnamed job, and had no recipe.
ALTER TABLE runs ADD COLUMN job TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN recipe TEXT NOT NULL DEFAULT '';

-- Earlier closes stand: their fixes are not contrasted now.
UPDATE issues SET record = '{"settled":true,' || substr(record, 2) WHERE tracked = 1 AND is_open = 0;

-- Each issue is decided again by the new rules, which picks up the remedies that closed ones left in the source.
UPDATE issues SET due_at = 1 WHERE tracked = 1;
