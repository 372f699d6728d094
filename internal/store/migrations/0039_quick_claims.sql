-- +goose Up

-- Each row has the counts of one claim that no quota needs. They are added to job_mails, job_months and
-- company_mails later, many rows at a time.
CREATE TABLE IF NOT EXISTS deferred_counts (
    seq             BIGINT      NOT NULL AUTO_INCREMENT PRIMARY KEY,
    day             DATE        NOT NULL,
    -- As of these two, neither the jobs nor their companies had a quota.
    revision        BIGINT      NOT NULL,
    rollout_version BIGINT      NOT NULL,
    at              DATETIME(6) NOT NULL,
    -- A JSON list of jobs, each with its company and its number of mails.
    counts          MEDIUMTEXT  NOT NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- turns counts the transactions that have held the revision lock, whether or not they took a revision.
-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'revisions' AND column_name = 'turns'),
    'DO 0',
    'ALTER TABLE revisions ADD COLUMN turns BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
