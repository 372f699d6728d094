-- +goose Up

-- The employer and title of pruned job versions, for the opt-out pages of old mail. A row holds from its revision
-- until the job's next row, here or in job_versions.
CREATE TABLE IF NOT EXISTS job_headings (
    num          INT UNSIGNED NOT NULL,
    revision     BIGINT       NOT NULL,
    company_id   VARCHAR(255) NOT NULL,
    company_name TEXT         NOT NULL,
    title        TEXT         NOT NULL,
    PRIMARY KEY (num, revision)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- A choice made on the opt-out page gets a row of its own, so that undoing it leaves an imported one standing, and
-- a lifted row no longer keeps the same choice from being made again. from_page stands in for source, which is too
-- long for the key. undone marks a row that was lifted on the page, and not by staff.
-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'optouts' AND column_name = 'undone'),
    'DO 0',
    'ALTER TABLE optouts ADD COLUMN undone BOOL NOT NULL DEFAULT FALSE,
        ADD COLUMN from_page BOOL AS (source = ''page'') STORED NOT NULL,
        DROP KEY by_candidate,
        ADD UNIQUE KEY by_candidate (candidate_id, address, reason, at, from_page, until_revision)');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'exclusions' AND column_name = 'undone'),
    'DO 0',
    'ALTER TABLE exclusions ADD COLUMN undone BOOL NOT NULL DEFAULT FALSE,
        ADD COLUMN from_page BOOL AS (source = ''page'') STORED NOT NULL,
        DROP KEY by_candidate,
        ADD UNIQUE KEY by_candidate (candidate_id, job_id, company_id, from_page, until_revision)');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
