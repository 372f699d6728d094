-- +goose Up

-- Each worker's heartbeat. A worker that stops in good order deletes its row, so an old row is one that died.
CREATE TABLE IF NOT EXISTS workers (
    id         VARCHAR(32)  NOT NULL PRIMARY KEY,
    -- Its host and process id.
    name       VARCHAR(255) NOT NULL,
    seen_at    DATETIME(6)  NOT NULL,
    -- The last heavy activity that it began.
    step       VARCHAR(64)  NOT NULL,
    memory_mib INT          NOT NULL,
    -- What keeps it from working, as a JSON list of reasons.
    problems   TEXT         NOT NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Every process writes this row, to learn whether MySQL takes writes.
CREATE TABLE IF NOT EXISTS write_check (
    id INT         NOT NULL PRIMARY KEY,
    at DATETIME(6) NOT NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- What is needed to notice that Temporal has lost its data, and to put the schedules back.
CREATE TABLE IF NOT EXISTS temporal_copy (
    id              INT          NOT NULL PRIMARY KEY,
    -- When the checkpoint's schedule was created, and which copy of this database saw it.
    temporal_origin VARCHAR(64)  NOT NULL,
    mysql_origin    VARCHAR(128) NOT NULL,
    schedules       TEXT         NOT NULL,
    recovered_at    DATETIME(6)  NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

INSERT INTO temporal_copy (id, temporal_origin, mysql_origin, schedules) VALUES (1, '', '', '[]')
ON DUPLICATE KEY UPDATE id = id;
