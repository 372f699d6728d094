-- +goose Up

-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @add_offers = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'job_versions' AND column_name = 'message'),
    'DO 0',
    'ALTER TABLE job_versions
        ADD COLUMN message       TEXT       NOT NULL,
        ADD COLUMN salary_period VARCHAR(8) NOT NULL,
        ADD COLUMN monthly_quota INT        NULL,
        ADD COLUMN boost         DOUBLE     NULL');
PREPARE add_offers FROM @add_offers;
EXECUTE add_offers;
DEALLOCATE PREPARE add_offers;

SET @add_frequency = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'candidate_versions' AND column_name = 'frequency'),
    'DO 0',
    'ALTER TABLE candidate_versions ADD COLUMN frequency VARCHAR(16) NOT NULL');
PREPARE add_frequency FROM @add_frequency;
EXECUTE add_frequency;
DEALLOCATE PREPARE add_frequency;
