-- +goose Up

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
