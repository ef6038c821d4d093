-- +goose Up

-- A record says by itself whether runs have confirmed its report. Its entries tell: some count of failures is not 0.
UPDATE issues SET record = '{"confirmed":true,' || substr(record, 2)
WHERE replace(entries, '"failures":0,', '') LIKE '%"failures":%';

-- A status lists what a close still needs. Deciding once more from stored facts fills that in, with no API call.
UPDATE issues SET due_at = 1 WHERE tracked = 1;
