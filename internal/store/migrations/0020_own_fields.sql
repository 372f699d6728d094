-- +goose Up

-- Each row has all of a platform's own fields and labels, as JSON, from its revision until the next row's.
CREATE TABLE IF NOT EXISTS catalogues (
    revision BIGINT     NOT NULL PRIMARY KEY,
    digest   BINARY(32) NOT NULL,
    content  LONGBLOB   NOT NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @add_candidate_columns = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'candidate_versions' AND column_name = 'own_values'),
    'DO 0',
    'ALTER TABLE candidate_versions
        ADD COLUMN wanted_occupations MEDIUMTEXT NOT NULL,
        ADD COLUMN wanted_industries MEDIUMTEXT NOT NULL,
        ADD COLUMN accepted_occupations MEDIUMTEXT NOT NULL,
        ADD COLUMN accepted_industries MEDIUMTEXT NOT NULL,
        ADD COLUMN refused_occupations MEDIUMTEXT NOT NULL,
        ADD COLUMN refused_industries MEDIUMTEXT NOT NULL,
        ADD COLUMN own_values MEDIUMTEXT NOT NULL,
        ADD COLUMN own_rules MEDIUMTEXT NOT NULL');
PREPARE add_candidate_columns FROM @add_candidate_columns;
EXECUTE add_candidate_columns;
DEALLOCATE PREPARE add_candidate_columns;

SET @add_job_columns = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'job_versions' AND column_name = 'own_values'),
    'DO 0',
    'ALTER TABLE job_versions
        ADD COLUMN occupations MEDIUMTEXT NOT NULL,
        ADD COLUMN industries MEDIUMTEXT NOT NULL,
        ADD COLUMN preferred_occupations MEDIUMTEXT NOT NULL,
        ADD COLUMN preferred_industries MEDIUMTEXT NOT NULL,
        ADD COLUMN scout_not_occupations MEDIUMTEXT NOT NULL,
        ADD COLUMN scout_not_industries MEDIUMTEXT NOT NULL,
        ADD COLUMN own_values MEDIUMTEXT NOT NULL,
        ADD COLUMN own_rules MEDIUMTEXT NOT NULL');
PREPARE add_job_columns FROM @add_job_columns;
EXECUTE add_job_columns;
DEALLOCATE PREPARE add_job_columns;
