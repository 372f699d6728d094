-- +goose Up

-- The key of the hashes in forgotten, sealed once with each secret that has been in use. While there is no row, the
-- hashes have no key.
CREATE TABLE IF NOT EXISTS forgotten_keys (
    sealed VARBINARY(64) NOT NULL PRIMARY KEY
);

-- Unsubscribes that wait for the revision's lock, under which they move to optouts. They bind every claim already.
CREATE TABLE IF NOT EXISTS queued_unsubscribes (
    seq          BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
    candidate_id VARCHAR(255) NOT NULL,
    address      VARCHAR(254) NOT NULL,
    at           DATETIME(6)  NOT NULL,
    source       VARCHAR(16)  NOT NULL,
    KEY by_candidate (candidate_id),
    KEY by_address (address)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- rejoined marks an id or address that a new member has taken, with later consent.
-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'forgotten' AND column_name = 'rejoined'),
    'DO 0',
    'ALTER TABLE forgotten ADD COLUMN rejoined BOOL NOT NULL DEFAULT FALSE');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- address_forgotten marks a candidate who had the address of someone who was forgotten. So mail needs no key.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'candidates' AND column_name = 'address_forgotten'),
    'DO 0',
    'ALTER TABLE candidates ADD COLUMN address_forgotten BOOL NOT NULL DEFAULT FALSE');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

UPDATE candidates c
STRAIGHT_JOIN forgotten f ON f.digest = CAST(UNHEX(SHA2(CONCAT('address:', c.address), 256)) AS BINARY(32))
SET c.address_forgotten = TRUE;

SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'runs' AND column_name = 'last_erased'),
    'ALTER TABLE runs DROP COLUMN last_erased',
    'DO 0');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- Earlier erasures left jobs in this column.
UPDATE slots s
STRAIGHT_JOIN erasures e ON e.finished_at IS NOT NULL
STRAIGHT_JOIN deliveries d ON d.slot_id = s.id AND d.candidate = e.candidate
SET d.spread = '', d.changed_at = d.changed_at;
