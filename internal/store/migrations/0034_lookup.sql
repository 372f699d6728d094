-- +goose Up

-- search_key is what staff's search reads, so that it need not read the much larger versions. Its lines are the
-- scout.SearchKey of the id, and of a candidate's name or a job's title and employer.
-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'candidates' AND column_name = 'search_key'),
    'DO 0',
    'ALTER TABLE candidates ADD COLUMN search_key VARCHAR(1000) NOT NULL DEFAULT ''''');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'jobs' AND column_name = 'search_key'),
    'DO 0',
    'ALTER TABLE jobs ADD COLUMN search_key VARCHAR(1000) NOT NULL DEFAULT ''''');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.statistics
            WHERE table_schema = DATABASE() AND table_name = 'candidate_versions' AND index_name = 'by_address'),
    'DO 0',
    'ALTER TABLE candidate_versions
     ADD KEY by_address ((LOWER(email))), ADD KEY with_blocks ((SIGN(LENGTH(blocked_companies))))');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- A block of the company called name also covers company_id, because of ids that differ only in case or width.
-- See scout.CompanyTwins.
CREATE TABLE IF NOT EXISTS twin_blocks (
    company_id VARCHAR(255) NOT NULL,
    name       VARCHAR(255) NOT NULL,
    PRIMARY KEY (company_id, name),
    KEY by_name (name)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

CREATE OR REPLACE ALGORITHM = MERGE VIEW blocked_pairs AS
SELECT c.num AS candidate, j.num AS job
FROM candidates c, jobs j
WHERE EXISTS (
    WITH RECURSIVE lineage (id) AS (
        SELECT (SELECT company_id FROM job_versions WHERE num = j.num ORDER BY revision DESC LIMIT 1)
        UNION
        SELECT p.parent_id FROM lineage l
        STRAIGHT_JOIN company_parents p ON p.company_id = l.id AND p.until_revision = 9223372036854775807
        UNION
        SELECT t.name FROM lineage l STRAIGHT_JOIN twin_blocks t ON t.company_id = l.id)
    SELECT 1
    FROM lineage l
    LEFT JOIN block_meanings m ON m.company_id = l.id
    STRAIGHT_JOIN candidates sharer ON sharer.address = c.address
    LEFT JOIN candidate_versions v ON v.num = sharer.num AND v.revision = sharer.revision
    WHERE v.company_id IN (l.id, m.name)
       OR INSTR(CONCAT('\n', v.blocked_companies, '\n'), CONCAT('\n', l.id, '\n'))
       OR INSTR(CONCAT('\n', v.blocked_companies, '\n'), CONCAT('\n', m.name, '\n'))
       OR EXISTS (SELECT 1 FROM exclusions e WHERE e.candidate_id = sharer.id AND e.until_revision = 9223372036854775807
                  AND (e.job_id = j.id OR e.company_id IN (l.id, m.name)))
       OR EXISTS (SELECT 1 FROM exclusions e WHERE e.address = c.address AND e.until_revision = 9223372036854775807
                  AND (e.job_id = j.id OR e.company_id IN (l.id, m.name))));
