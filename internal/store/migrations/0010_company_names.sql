-- +goose Up

-- Every company that a job or a group has named, under the key of its id and of each name that it has had.
-- scout.CompanyKey makes the keys.
CREATE TABLE IF NOT EXISTS company_names (
    company_id VARCHAR(255) NOT NULL,
    name_key   VARCHAR(255) NOT NULL,
    PRIMARY KEY (company_id, name_key),
    KEY by_key (name_key)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- The blocks and current employers that were no company's id when they were stored.
CREATE TABLE IF NOT EXISTS blocked_names (
    name     VARCHAR(255) NOT NULL PRIMARY KEY,
    name_key VARCHAR(255) NOT NULL,
    KEY by_key (name_key)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- The companies that a block means, if it is no company's id.
CREATE OR REPLACE ALGORITHM = MERGE VIEW block_meanings AS
SELECT b.name, n.company_id
FROM blocked_names b
JOIN company_names n ON n.name_key = b.name_key
WHERE NOT EXISTS (SELECT 1 FROM company_names known WHERE known.company_id = b.name);

-- A platform's screens read the two views below at any time, so they leave out whatever has been refused since
-- the run. These two say in SQL what scout.Mailbox says in Go.
CREATE OR REPLACE ALGORITHM = MERGE VIEW willing_candidates AS
SELECT c.num
FROM candidates c
JOIN candidate_versions v ON v.num = c.num AND v.revision = c.revision
WHERE v.status = 'active' AND v.consented_at IS NOT NULL
  AND NOT EXISTS (SELECT 1 FROM optouts o WHERE o.address = c.address AND o.until_revision = 9223372036854775807
                  AND (o.reason <> 'unsubscribe' OR o.at >= v.consented_at))
  AND NOT EXISTS (SELECT 1 FROM candidates sharer STRAIGHT_JOIN optouts o ON o.candidate_id = sharer.id
                  WHERE sharer.address = c.address AND o.until_revision = 9223372036854775807
                  AND (o.reason <> 'unsubscribe' OR o.at >= v.consented_at))
  AND NOT EXISTS (SELECT 1 FROM holds h WHERE h.address = c.address)
  AND NOT EXISTS (SELECT 1 FROM candidates sharer STRAIGHT_JOIN holds h ON h.candidate_id = sharer.id
                  WHERE sharer.address = c.address);

CREATE OR REPLACE ALGORITHM = MERGE VIEW blocked_pairs AS
SELECT c.num AS candidate, j.num AS job
FROM candidates c, jobs j
WHERE EXISTS (
    WITH RECURSIVE lineage (id) AS (
        SELECT (SELECT company_id FROM job_versions WHERE num = j.num ORDER BY revision DESC LIMIT 1)
        UNION ALL
        SELECT p.parent_id FROM lineage l
        STRAIGHT_JOIN company_parents p ON p.company_id = l.id AND p.until_revision = 9223372036854775807)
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

CREATE OR REPLACE ALGORITHM = MERGE VIEW current_shortlists AS
SELECT c.id AS candidate_id,
       r.n  AS `rank`,
       j.id AS job_id,
       CAST(CAST(CONV(HEX(SUBSTRING(s.entries, r.n * 7 - 2, 3)), 16, 10) AS UNSIGNED) / 10000 AS DECIMAL(7, 4)) AS score
FROM publication p
JOIN shortlists s ON s.run_id = p.run_id
JOIN candidates c ON c.num = s.candidate
JOIN ranks r ON r.n <= LENGTH(s.entries) DIV 7
STRAIGHT_JOIN jobs j ON j.num = CAST(CONV(HEX(SUBSTRING(s.entries, r.n * 7 - 6, 4)), 16, 10) AS UNSIGNED)
WHERE p.id = 1
  AND (SELECT TRUE FROM willing_candidates w WHERE w.num = c.num)
  AND (SELECT TRUE FROM blocked_pairs b WHERE b.candidate = c.num AND b.job = j.num) IS NULL;

CREATE OR REPLACE VIEW current_best_candidates AS
SELECT j.id AS job_id,
       r.n  AS `rank`,
       c.id AS candidate_id,
       CAST(CAST(CONV(HEX(SUBSTRING(a.best, r.n * 7 - 2, 3)), 16, 10) AS UNSIGNED) / 10000 AS DECIMAL(7, 4)) AS score,
       a.matched
FROM publication p
JOIN audiences a ON a.run_id = p.run_id
JOIN jobs j ON j.num = a.job
JOIN ranks r ON r.n <= LENGTH(a.best) DIV 7
STRAIGHT_JOIN candidates c ON c.num = CAST(CONV(HEX(SUBSTRING(a.best, r.n * 7 - 6, 4)), 16, 10) AS UNSIGNED)
WHERE p.id = 1
  AND (SELECT TRUE FROM willing_candidates w WHERE w.num = c.num)
  AND (SELECT TRUE FROM blocked_pairs b WHERE b.candidate = c.num AND b.job = j.num) IS NULL;
