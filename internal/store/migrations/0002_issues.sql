-- +goose Up
-- Every table starts with repo_id, so that no query crosses repositories and a purge is one delete each.

CREATE TABLE repos (
    repo_id        BIGINT PRIMARY KEY,
    installation   BIGINT NOT NULL,
    full_name      TEXT NOT NULL,
    default_branch TEXT NOT NULL,
    url            TEXT NOT NULL,
    private        BIGINT NOT NULL,
    archived       BIGINT NOT NULL,
    suspended      BIGINT NOT NULL DEFAULT 0,
    removed_at     BIGINT NOT NULL DEFAULT 0,
    seen_at        BIGINT NOT NULL,
    scan_at        BIGINT NOT NULL DEFAULT 0,
    sweep_at       BIGINT NOT NULL DEFAULT 0,
    ticked_at      BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX repos_installation ON repos (installation);

CREATE TABLE repo_values (
    repo_id BIGINT NOT NULL,
    name    TEXT NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (repo_id, name)
);

CREATE TABLE issues (
    repo_id     BIGINT NOT NULL,
    number      BIGINT NOT NULL,
    tracked     BIGINT NOT NULL,
    is_open     BIGINT NOT NULL,
    due_at      BIGINT NOT NULL,
    wants_sweep BIGINT NOT NULL,
    swept_at    BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL,
    -- Before the long record, so that a list reads none of its overflow pages.
    entries     TEXT NOT NULL,
    record      TEXT NOT NULL,
    PRIMARY KEY (repo_id, number)
);
CREATE INDEX issues_due ON issues (due_at) WHERE due_at > 0;
CREATE INDEX issues_state ON issues (repo_id, tracked, is_open);

CREATE TABLE watches (
    repo_id BIGINT NOT NULL,
    kind    TEXT NOT NULL,
    value   TEXT NOT NULL,
    number  BIGINT NOT NULL,
    n       BIGINT NOT NULL,
    is_open BIGINT NOT NULL,
    detail  TEXT NOT NULL,
    PRIMARY KEY (repo_id, number, n)
);
CREATE INDEX watches_value ON watches (repo_id, kind, value);

CREATE TABLE commands (
    repo_id    BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    comment_id BIGINT NOT NULL,
    n          BIGINT NOT NULL,
    author     TEXT NOT NULL,
    at         BIGINT NOT NULL,
    state      TEXT NOT NULL,
    command    TEXT NOT NULL,
    PRIMARY KEY (repo_id, number, comment_id, n)
);
CREATE INDEX commands_author ON commands (repo_id, author, at);

CREATE TABLE actions (
    repo_id BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    key     TEXT NOT NULL,
    kind    TEXT NOT NULL,
    reason  TEXT NOT NULL,
    state   TEXT NOT NULL,
    at      BIGINT NOT NULL,
    n       BIGINT NOT NULL,
    PRIMARY KEY (repo_id, number, key)
);

CREATE TABLE allowances (
    repo_id BIGINT NOT NULL,
    name    TEXT NOT NULL,
    day     BIGINT NOT NULL,
    slot    BIGINT NOT NULL,
    holder  TEXT NOT NULL,
    PRIMARY KEY (repo_id, name, day, slot)
);

CREATE TABLE tests (
    repo_id    BIGINT NOT NULL,
    test_id    BIGINT NOT NULL,
    test_key   TEXT NOT NULL,
    test       TEXT NOT NULL,
    neighbours TEXT NOT NULL,
    failed_at  BIGINT NOT NULL,
    PRIMARY KEY (repo_id, test_id)
);
CREATE INDEX tests_key ON tests (repo_id, test_key);

CREATE TABLE reports (
    repo_id BIGINT NOT NULL,
    digest  TEXT NOT NULL,
    batch   BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    PRIMARY KEY (repo_id, digest, batch)
);

-- Without a rowid, SQLite keeps a test's runs together on disk.
CREATE TABLE runs (
    repo_id    BIGINT NOT NULL,
    test_id    BIGINT NOT NULL,
    at         BIGINT NOT NULL,
    batch      BIGINT NOT NULL,
    n          BIGINT NOT NULL,
    outcome    TEXT NOT NULL,
    times      BIGINT NOT NULL,
    commit_sha TEXT NOT NULL,
    platform   TEXT NOT NULL,
    seed       TEXT NOT NULL,
    seed_by    TEXT NOT NULL,
    scope      TEXT NOT NULL,
    source     TEXT NOT NULL,
    millis     BIGINT NOT NULL,
    failure    TEXT NOT NULL,
    reason     TEXT NOT NULL,
    build      TEXT NOT NULL,
    url        TEXT NOT NULL,
    flags      BIGINT NOT NULL,
    PRIMARY KEY (repo_id, test_id, at, batch, n)
) /* SQLite: WITHOUT ROWID */;
-- SQLite prefers it to the primary key only if it holds every column of the query.
CREATE INDEX runs_failed ON runs (repo_id, commit_sha, outcome) WHERE outcome = 'failed';

CREATE TABLE ancestry (
    repo_id    BIGINT NOT NULL,
    ancestor   TEXT NOT NULL,
    commit_sha TEXT NOT NULL,
    holds      BIGINT NOT NULL,
    PRIMARY KEY (repo_id, ancestor, commit_sha)
);

CREATE TABLE sweep_tasks (
    repo_id  BIGINT NOT NULL,
    number   BIGINT NOT NULL,
    key      TEXT NOT NULL,
    state    TEXT NOT NULL,
    sweep_id TEXT NOT NULL,
    at       BIGINT NOT NULL,
    seconds  BIGINT NOT NULL,
    record   TEXT NOT NULL,
    PRIMARY KEY (repo_id, number, key)
);
CREATE INDEX sweep_tasks_state ON sweep_tasks (repo_id, state);
CREATE INDEX sweep_tasks_at ON sweep_tasks (repo_id, at);

CREATE TABLE sweeps (
    repo_id  BIGINT NOT NULL,
    sweep_id TEXT NOT NULL,
    record   TEXT NOT NULL,
    PRIMARY KEY (repo_id, sweep_id)
);

CREATE TABLE tokens (
    repo_id    BIGINT NOT NULL,
    token_id   TEXT NOT NULL,
    hash       TEXT NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL,
    PRIMARY KEY (repo_id, token_id)
);
