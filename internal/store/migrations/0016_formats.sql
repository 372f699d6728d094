-- +goose Up

-- runs.format is the version of the layout of the run's audiences.best and shortlists.entries.
-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @add_run_format = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'runs' AND column_name = 'format'),
    'DO 0',
    'ALTER TABLE runs ADD COLUMN format TINYINT UNSIGNED NOT NULL DEFAULT 1');
PREPARE add_run_format FROM @add_run_format;
EXECUTE add_run_format;
DEALLOCATE PREPARE add_run_format;

-- Runs share keyword sets, so each set has a version of its own.
SET @add_set_format = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'keyword_sets' AND column_name = 'format'),
    'DO 0',
    'ALTER TABLE keyword_sets ADD COLUMN format TINYINT UNSIGNED NOT NULL DEFAULT 1');
PREPARE add_set_format FROM @add_set_format;
EXECUTE add_set_format;
DEALLOCATE PREPARE add_set_format;
