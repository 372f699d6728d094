-- +goose Up

-- What matching has worked out about the latest version of each record. recipe stands for the code, settings and
-- catalogue that did so. Any row may be deleted: the next run makes it again.
CREATE TABLE IF NOT EXISTS compiled_candidates (
    num      INT UNSIGNED NOT NULL PRIMARY KEY,
    revision BIGINT       NOT NULL,
    recipe   BIGINT       NOT NULL,
    data     LONGBLOB     NOT NULL
);

CREATE TABLE IF NOT EXISTS compiled_jobs (
    num      INT UNSIGNED NOT NULL PRIMARY KEY,
    revision BIGINT       NOT NULL,
    recipe   BIGINT       NOT NULL,
    data     LONGBLOB     NOT NULL
);
