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
    id      VARCHAR(32) NOT NULL PRIMARY KEY,
    -- JSON.
    details TEXT        NOT NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;
