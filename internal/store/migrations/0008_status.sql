-- +goose Up

-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @add_status = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'candidate_versions' AND column_name = 'status'),
    'DO 0',
    'ALTER TABLE candidate_versions ADD COLUMN status ENUM (''active'', ''paused'', ''withdrawn'') NOT NULL DEFAULT ''active''');
PREPARE add_status FROM @add_status;
EXECUTE add_status;
DEALLOCATE PREPARE add_status;
