-- +goose Up

CREATE TABLE IF NOT EXISTS installation (
    id          TINYINT    NOT NULL PRIMARY KEY,
    -- Random. It tells this database and its backups from any other.
    tag         CHAR(16)   NOT NULL,
    -- No slot of an earlier date may start or be redriven, since its ledger may be gone.
    first_date  DATE       NOT NULL DEFAULT '1970-01-01',
    -- Counts the times that a stored pool was rewritten, for those who cache one.
    rewrites    BIGINT     NOT NULL DEFAULT 0,
    -- The marker that showed this database to be a restored one. No mail is claimed until it is reconciled.
    lost_marker MEDIUMTEXT NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;
INSERT INTO installation (id, tag) VALUES (1, LOWER(HEX(RANDOM_BYTES(8)))) ON DUPLICATE KEY UPDATE id = id;

-- The latest states of this database that were reported to Temporal. A backup lacks the tokens made after it.
CREATE TABLE IF NOT EXISTS marks (
    seq   BIGINT          NOT NULL AUTO_INCREMENT PRIMARY KEY,
    token VARCHAR(32)     NOT NULL,
    state BIGINT UNSIGNED NOT NULL,
    at    DATETIME(6)     NOT NULL,
    UNIQUE KEY by_token (token)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- When the latest complete read of each configured source began.
CREATE TABLE IF NOT EXISTS source_pulls (
    kind      VARCHAR(16) NOT NULL PRIMARY KEY,
    pulled_at DATETIME(6) NOT NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- The consent that pruned versions carried.
CREATE TABLE IF NOT EXISTS consents (
    num          INT UNSIGNED NOT NULL,
    consented_at DATETIME(6)  NOT NULL,
    email        VARCHAR(254) NOT NULL,
    PRIMARY KEY (num, consented_at, email)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- The SHA-256 of 'id:' or 'address:' and each id and address of a forgotten candidate.
CREATE TABLE IF NOT EXISTS forgotten (
    digest    BINARY(32)   NOT NULL PRIMARY KEY,
    candidate INT UNSIGNED NOT NULL
);

CREATE TABLE IF NOT EXISTS erasures (
    candidate    INT UNSIGNED NOT NULL PRIMARY KEY,
    requested_at DATETIME(6)  NOT NULL,
    finished_at  DATETIME(6)  NULL
);
