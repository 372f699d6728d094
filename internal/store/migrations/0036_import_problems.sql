-- +goose Up

-- The log of imports has every kind of record.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'imports' AND column_name = 'held'),
    'DO 0',
    'ALTER TABLE imports ADD COLUMN unchanged INT NOT NULL DEFAULT 0, ADD COLUMN held INT NOT NULL DEFAULT 0,
     ADD KEY by_source (source, kind, id)');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- Some of the rows that an import rejected. Line 0 says why the import as a whole failed.
CREATE TABLE IF NOT EXISTS import_problems (
    seq          BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
    import_id    BIGINT        NOT NULL,
    line         INT           NOT NULL,
    -- The job, or the person, that the row was about, if it showed one.
    job_id       VARCHAR(255)  NOT NULL,
    candidate_id VARCHAR(255)  NOT NULL,
    address      VARCHAR(254)  NOT NULL,
    cause        VARCHAR(1000) NOT NULL,
    KEY by_import (import_id),
    KEY by_candidate (candidate_id),
    KEY by_address (address)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;
