-- +goose Up

-- The settings that decide what is mailed. The last row is in force, and the others show which settings are old ones.
CREATE TABLE IF NOT EXISTS shared_settings (
    version  BIGINT   NOT NULL PRIMARY KEY,
    -- Both are JSON. A profile has only a fingerprint of the secret.
    profile  TEXT     NOT NULL,
    settings LONGTEXT NOT NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Workers and servers. One is running only while it holds the named lock that its id gives.
CREATE TABLE IF NOT EXISTS processes (
    id         VARCHAR(32)  NOT NULL PRIMARY KEY,
    -- How it stands to the shared settings, as JSON.
    details    TEXT         NULL,
    -- The rest is a worker's heartbeat. A worker that stops in good order clears seen_at, so an old one has died.
    seen_at    DATETIME(6)  NULL,
    -- Its host and process id.
    name       VARCHAR(255) NOT NULL DEFAULT '',
    -- The last heavy activity that it began.
    step       VARCHAR(64)  NOT NULL DEFAULT '',
    memory_mib INT          NOT NULL DEFAULT 0,
    -- What keeps it from working, as a JSON list of reasons.
    problems   TEXT         NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;
