-- +goose Up

-- Whom mail may reach. It and the next two tables change only under the ledger's lock, and every change
-- raises version, so a claim learns from one number whether what it holds is stale.
CREATE TABLE IF NOT EXISTS rollout (
    id           TINYINT NOT NULL PRIMARY KEY,
    version      BIGINT  NOT NULL DEFAULT 0,
    -- The revision at which the shadow trial began, or 0 while mail is real.
    shadow       BIGINT  NOT NULL DEFAULT 0,
    -- Addresses and @domains, joined by line feeds. Empty allows everyone.
    allowlist    TEXT    NOT NULL,
    -- The cohort is cohort_members, or else this many of every 10,000 addresses.
    cohort_list  BOOL    NOT NULL DEFAULT FALSE,
    cohort_share INT     NOT NULL DEFAULT 10000,
    daily_cap    INT     NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;
INSERT INTO rollout (id, allowlist) VALUES (1, '') ON DUPLICATE KEY UPDATE id = id;

CREATE TABLE IF NOT EXISTS cohort_members (
    candidate_id VARCHAR(255) NOT NULL PRIMARY KEY
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

CREATE TABLE IF NOT EXISTS employer_limits (
    company_id  VARCHAR(255) NOT NULL PRIMARY KEY,
    stopped     BOOL         NOT NULL DEFAULT FALSE,
    daily_quota INT          NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- The whole ledger of a shadow trial: a row a slot, which no sender reads. It has the columns of
-- history_blocks, so that the trial's runs and plans can read it as more imported history.
CREATE TABLE IF NOT EXISTS shadow_slots (
    id             BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
    day            DATE          NOT NULL,
    slot_id        BIGINT        NULL,
    revision       BIGINT        NOT NULL,
    until_revision BIGINT        NOT NULL DEFAULT 9223372036854775807,
    pairs          LONGBLOB      NOT NULL,
    name           VARCHAR(32)   NOT NULL,
    run_id         BIGINT        NOT NULL,
    mails          INT           NOT NULL,
    note           VARCHAR(1000) NOT NULL,
    UNIQUE KEY by_day (day, name)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

CREATE OR REPLACE VIEW scout_deliveries AS
SELECT STRAIGHT_JOIN
       d.change_id,
       CONCAT(d.slot_id, '-', d.candidate, '-', j.num) AS scout_id,
       s.date,
       s.name       AS slot,
       c.id         AS candidate_id,
       j.id         AS job_id,
       CAST(CAST(CONV(HEX(SUBSTRING(d.jobs, r.n * 7 - 2, 3)), 16, 10) AS UNSIGNED) / 10000 AS DECIMAL(7, 4)) AS score,
       d.state,
       d.reason,
       d.changed_at AS at
FROM deliveries d
JOIN slots s ON s.id = d.slot_id
JOIN candidates c ON c.num = d.candidate
JOIN ranks r ON r.n <= 20 AND r.n <= LENGTH(d.jobs) DIV 7
JOIN jobs j ON j.num = CAST(CONV(HEX(SUBSTRING(d.jobs, r.n * 7 - 6, 4)), 16, 10) AS UNSIGNED)
WHERE d.change_id IS NOT NULL;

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
WHERE p.id = 1;
