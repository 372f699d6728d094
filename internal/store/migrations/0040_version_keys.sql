-- +goose Up

-- A run lists every candidate's version several times. This key answers that without reading the resumes, which are
-- most of the table and may not fit in memory.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.statistics
            WHERE table_schema = DATABASE() AND table_name = 'candidate_versions' AND index_name = 'listing'),
    'DO 0',
    'ALTER TABLE candidate_versions ADD KEY listing (num, revision, until_revision, text_revision, text_digest)');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
