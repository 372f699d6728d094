-- +goose Up

-- Every change to what matching reads takes the next revision, under this row's lock. A row is part of
-- revision R when revision <= R < until_revision, so one number freezes a run's whole input.
CREATE TABLE IF NOT EXISTS revisions (
    id      TINYINT NOT NULL PRIMARY KEY,
    current BIGINT  NOT NULL
);
INSERT INTO revisions (id, current) VALUES (1, 0) ON DUPLICATE KEY UPDATE id = id;

-- Numbers start at 1, are dense and are never reused. revision names the current version, and is NULL
-- for an id that has none.
CREATE TABLE IF NOT EXISTS candidates (
    num      INT UNSIGNED NOT NULL PRIMARY KEY,
    id       VARCHAR(255) NOT NULL,
    revision BIGINT       NULL,
    address  VARCHAR(254) NOT NULL DEFAULT '',
    -- The candidate's latest row was rejected. It may have carried a block, so they get no mail.
    held     BOOL         NOT NULL DEFAULT FALSE,
    UNIQUE KEY by_id (id),
    KEY by_address (address)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Immutable but for until_revision. Lists are joined by line feeds.
CREATE TABLE IF NOT EXISTS candidate_versions (
    num               INT UNSIGNED    NOT NULL,
    revision          BIGINT          NOT NULL,
    until_revision    BIGINT          NOT NULL DEFAULT 9223372036854775807,
    -- When the searchable text last changed, and a hash of the number, that revision and the text.
    text_revision     BIGINT          NOT NULL,
    text_digest       BIGINT UNSIGNED NOT NULL,
    email             VARCHAR(254)    NOT NULL,
    name              TEXT            NOT NULL,
    locale            VARCHAR(2)      NOT NULL,
    consented_at      DATETIME(6)     NULL,
    last_active_at    DATETIME(6)     NULL,
    title             TEXT            NOT NULL,
    resume            MEDIUMTEXT      NOT NULL,
    occupations       MEDIUMTEXT      NOT NULL,
    industries        MEDIUMTEXT      NOT NULL,
    skills            MEDIUMTEXT      NOT NULL,
    years             DOUBLE          NULL,
    locations         MEDIUMTEXT      NOT NULL,
    min_salary        BIGINT          NULL,
    company_id        VARCHAR(255)    NOT NULL,
    blocked_companies MEDIUMTEXT      NOT NULL,
    PRIMARY KEY (num, revision)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

CREATE TABLE IF NOT EXISTS jobs (
    num      INT UNSIGNED NOT NULL PRIMARY KEY,
    id       VARCHAR(255) NOT NULL,
    revision BIGINT       NULL,
    UNIQUE KEY by_id (id)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

CREATE TABLE IF NOT EXISTS job_versions (
    num               INT UNSIGNED NOT NULL,
    revision          BIGINT       NOT NULL,
    until_revision    BIGINT       NOT NULL DEFAULT 9223372036854775807,
    company_id        VARCHAR(255) NOT NULL,
    company_name      TEXT         NOT NULL,
    title             TEXT         NOT NULL,
    description       MEDIUMTEXT   NOT NULL,
    url               TEXT         NOT NULL,
    closed            BOOL         NOT NULL,
    closes_at         DATETIME(6)  NULL,
    locations         MEDIUMTEXT   NOT NULL,
    salary_min        BIGINT       NULL,
    salary_max        BIGINT       NULL,
    skills            MEDIUMTEXT   NOT NULL,
    daily_quota       INT          NULL,
    scout_occupations MEDIUMTEXT   NOT NULL,
    scout_industries  MEDIUMTEXT   NOT NULL,
    scout_skills      MEDIUMTEXT   NOT NULL,
    scout_min_years   DOUBLE       NULL,
    scout_max_years   DOUBLE       NULL,
    scout_active_days INT          NULL,
    scout_keywords    TEXT         NOT NULL,
    PRIMARY KEY (num, revision),
    KEY by_company (company_id)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- An opt-out or exclusion names a candidate, an address or both ('' for the other). It covers that
-- candidate, that address, and everyone who shares an address with either. Neither need be known yet.
CREATE TABLE IF NOT EXISTS optouts (
    seq            BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
    candidate_id   VARCHAR(255) NOT NULL,
    address        VARCHAR(254) NOT NULL,
    reason         ENUM ('unsubscribe', 'bounce', 'complaint') NOT NULL,
    at             DATETIME(6)  NOT NULL,
    source         VARCHAR(16)  NOT NULL,
    revision       BIGINT       NOT NULL,
    until_revision BIGINT       NOT NULL DEFAULT 9223372036854775807,
    UNIQUE KEY by_candidate (candidate_id, address, reason, at),
    KEY by_address (address)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Keeps one job, or one company's jobs, from a candidate: imported exclusions, and blocks made on the
-- opt-out page or by support.
CREATE TABLE IF NOT EXISTS exclusions (
    seq            BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
    candidate_id   VARCHAR(255) NOT NULL,
    address        VARCHAR(254) NOT NULL,
    job_id         VARCHAR(255) NOT NULL,
    company_id     VARCHAR(255) NOT NULL,
    reason         VARCHAR(255) NOT NULL,
    at             DATETIME(6)  NOT NULL,
    source         VARCHAR(16)  NOT NULL,
    revision       BIGINT       NOT NULL,
    until_revision BIGINT       NOT NULL DEFAULT 9223372036854775807,
    UNIQUE KEY by_candidate (candidate_id, job_id, company_id),
    KEY by_address (address)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- A block on a company covers every company below it.
CREATE TABLE IF NOT EXISTS company_parents (
    company_id     VARCHAR(255) NOT NULL,
    revision       BIGINT       NOT NULL,
    until_revision BIGINT       NOT NULL DEFAULT 9223372036854775807,
    parent_id      VARCHAR(255) NOT NULL,
    PRIMARY KEY (company_id, revision)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Who was mailed which job on a day, packed by job. slot_id is NULL for imported history.
CREATE TABLE IF NOT EXISTS history_blocks (
    id             BIGINT     NOT NULL AUTO_INCREMENT PRIMARY KEY,
    day            DATE       NOT NULL,
    slot_id        BIGINT     NULL,
    revision       BIGINT     NOT NULL,
    until_revision BIGINT     NOT NULL DEFAULT 9223372036854775807,
    pairs          MEDIUMBLOB NOT NULL,
    KEY by_day (day),
    KEY by_slot (slot_id),
    KEY by_revision (revision)
);
