-- +goose Up

-- What each slot decided about every shortlisted job, for a page of candidates. policy.Record packs it.
CREATE TABLE IF NOT EXISTS decisions (
    -- The shadow trial that the slot belongs to, or 0 for a real one.
    trial  BIGINT       NOT NULL,
    date   DATE         NOT NULL,
    slot   VARCHAR(32)  NOT NULL,
    page   INT UNSIGNED NOT NULL,
    packed MEDIUMBLOB   NOT NULL,
    PRIMARY KEY (trial, date, slot, page)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- deliveries.cause is the reason as a code with its values, and deliveries.reason its English sentence, for the view.
-- dropped has the jobs that a claim left out, packed as in decisions. MySQL has no ADD COLUMN IF NOT EXISTS.
SET @add_cause = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'deliveries' AND column_name = 'cause'),
    'DO 0',
    'ALTER TABLE deliveries ADD COLUMN cause VARCHAR(4000) NOT NULL DEFAULT '''', ADD COLUMN dropped BLOB NULL');
PREPARE add_cause FROM @add_cause;
EXECUTE add_cause;
DEALLOCATE PREPARE add_cause;

-- These hold codes with their values from now on.
ALTER TABLE slots MODIFY reason TEXT NOT NULL DEFAULT (''), MODIFY hold TEXT NOT NULL DEFAULT ('');
ALTER TABLE shadow_slots MODIFY note TEXT NOT NULL;
