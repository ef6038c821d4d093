-- One text serves SQLite and Postgres: times are Unix milliseconds, JSON is TEXT.

-- +goose Up
CREATE TABLE deliveries (
    guid         TEXT PRIMARY KEY,
    event        TEXT NOT NULL,
    installation BIGINT NOT NULL,
    received_at  BIGINT NOT NULL,
    payload      BYTEA -- NULL once handled
);
CREATE INDEX deliveries_by_age ON deliveries (received_at);

-- Snoozed jobs and retries, which go back to River when they are due.
CREATE TABLE waiting_jobs (
    id       TEXT PRIMARY KEY, -- a hash of job
    job      TEXT NOT NULL,
    failures BIGINT NOT NULL,
    due_at   BIGINT NOT NULL
);
CREATE INDEX waiting_jobs_by_due ON waiting_jobs (due_at);

CREATE TABLE failed_jobs (
    id        TEXT PRIMARY KEY, -- a hash of job
    job       TEXT NOT NULL,
    error     TEXT NOT NULL,
    failed_at BIGINT NOT NULL
);

CREATE TABLE schedules (
    id      TEXT PRIMARY KEY, -- a hash of the job that it enqueues
    last_at BIGINT NOT NULL
);
