-- +goose Up

-- fits has a byte for each packed entry: the fit of its pair, from 0 to 100. It is NULL in earlier runs.
-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @add_fits = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'shortlists' AND column_name = 'fits'),
    'DO 0',
    'ALTER TABLE shortlists ADD COLUMN fits VARBINARY(100) NULL');
PREPARE add_fits FROM @add_fits;
EXECUTE add_fits;
DEALLOCATE PREPARE add_fits;

SET @add_fits = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'audiences' AND column_name = 'fits'),
    'DO 0',
    'ALTER TABLE audiences ADD COLUMN fits VARBINARY(100) NULL');
PREPARE add_fits FROM @add_fits;
EXECUTE add_fits;
DEALLOCATE PREPARE add_fits;
