-- +goose Up

CREATE TABLE IF NOT EXISTS runs (
    id              BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
    -- The Temporal execution that owns the run, so that a repeated freeze finds it again.
    workflow_run_id VARCHAR(64)  NOT NULL,
    date            DATE         NOT NULL,
    frozen_at       DATETIME(6)  NOT NULL,
    revision        BIGINT       NOT NULL,
    settings        MEDIUMTEXT   NOT NULL,
    -- The shadow trial that the run belongs to, or 0 for a real one.
    shadow          BIGINT       NOT NULL DEFAULT 0,
    state           ENUM ('running', 'published', 'failed', 'cancelled') NOT NULL,
    failure         TEXT         NULL,
    ended_at        DATETIME(6)  NULL,
    candidates      INT          NOT NULL DEFAULT 0,
    jobs            INT          NOT NULL DEFAULT 0,
    chunks          INT          NULL,
    ranges          INT          NULL,
    pairs           BIGINT       NOT NULL DEFAULT 0,
    dead_jobs       INT          NOT NULL DEFAULT 0,
    -- What Solr must hold for its answers to count, and how it analysed the text.
    text_revision   BIGINT       NOT NULL DEFAULT 0,
    text_sum        BIGINT       NOT NULL DEFAULT 0,
    analysis        VARCHAR(32)  NOT NULL,
    -- The run's results are deleted, or about to be. Its counts stay for longer.
    pruned          BOOL         NOT NULL DEFAULT FALSE,
    -- The forgotten candidate who was last taken out of its results.
    last_erased     INT UNSIGNED NOT NULL DEFAULT 0,
    UNIQUE KEY by_workflow (workflow_run_id),
    KEY by_state (state),
    KEY by_date (date)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- The one run that readers see. Publishing is the update of this row.
CREATE TABLE IF NOT EXISTS publication (
    id     TINYINT NOT NULL PRIMARY KEY,
    run_id BIGINT  NULL
);
INSERT INTO publication (id) VALUES (1) ON DUPLICATE KEY UPDATE id = id;

-- A run's input compiled for scoring, in pieces that fit a packet.
CREATE TABLE IF NOT EXISTS run_parts (
    run_id BIGINT      NOT NULL,
    kind   VARCHAR(16) NOT NULL,
    n      INT         NOT NULL,
    piece  INT         NOT NULL,
    data   MEDIUMBLOB  NOT NULL,
    PRIMARY KEY (run_id, kind, n, piece)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- A row is written in the transaction that stores the step's results, so its presence means done.
CREATE TABLE IF NOT EXISTS run_steps (
    run_id     BIGINT      NOT NULL,
    stage      VARCHAR(16) NOT NULL,
    n          INT         NOT NULL,
    started_at DATETIME(6) NOT NULL,
    ended_at   DATETIME(6) NOT NULL,
    items      BIGINT      NOT NULL,
    solr_ms    INT         NOT NULL,
    compute_ms INT         NOT NULL,
    mysql_ms   INT         NOT NULL,
    PRIMARY KEY (run_id, stage, n)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Who has a keyword, as of a text revision. term is a hash of the keyword and the analysis. members
-- is a Roaring bitmap, or NULL where Solr refused the keyword.
CREATE TABLE IF NOT EXISTS keyword_sets (
    text_revision BIGINT     NOT NULL,
    term          BINARY(16) NOT NULL,
    members       MEDIUMBLOB NULL,
    PRIMARY KEY (text_revision, term)
);

-- Each candidate's best jobs of one chunk, until the range is ranked.
CREATE TABLE IF NOT EXISTS partial_shortlists (
    run_id  BIGINT     NOT NULL,
    range_n INT        NOT NULL,
    chunk_n INT        NOT NULL,
    entries MEDIUMBLOB NOT NULL,
    PRIMARY KEY (run_id, range_n, chunk_n)
);

-- best and entries are packed best first: a 4-byte number and a 3-byte score, big-endian.
CREATE TABLE IF NOT EXISTS audiences (
    run_id  BIGINT         NOT NULL,
    chunk_n INT            NOT NULL,
    job     INT UNSIGNED   NOT NULL,
    matched INT            NOT NULL,
    best    VARBINARY(700) NOT NULL,
    PRIMARY KEY (run_id, chunk_n, job),
    UNIQUE KEY by_job (run_id, job)
);

-- Jobs that failed for their own reasons, and were left out of a run.
CREATE TABLE IF NOT EXISTS dead_jobs (
    run_id BIGINT       NOT NULL,
    job    INT UNSIGNED NOT NULL,
    cause  TEXT         NOT NULL,
    PRIMARY KEY (run_id, job)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

CREATE TABLE IF NOT EXISTS shortlists (
    run_id    BIGINT         NOT NULL,
    candidate INT UNSIGNED   NOT NULL,
    entries   VARBINARY(700) NOT NULL,
    PRIMARY KEY (run_id, candidate)
);

-- The numbers 1 to 100, by which views unpack entries.
CREATE TABLE IF NOT EXISTS ranks (
    n INT NOT NULL PRIMARY KEY
);
REPLACE INTO ranks (n)
WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 100)
SELECT n FROM counted;

-- MERGE lets a look-up use the indexes, however the candidate is given.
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
WHERE p.id = 1;
