-- +goose Up

-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @add_terms = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'employer_limits' AND column_name = 'name'),
    'DO 0',
    'ALTER TABLE employer_limits
        ADD COLUMN name          VARCHAR(255) NOT NULL DEFAULT '''',
        ADD COLUMN monthly_quota INT          NULL');
PREPARE add_terms FROM @add_terms;
EXECUTE add_terms;
DEALLOCATE PREPARE add_terms;

-- The name and quotas that a company had until an import changed them. An undo reads them, and so does a report on
-- an earlier month.
CREATE TABLE IF NOT EXISTS former_company_terms (
    company_id     VARCHAR(255) NOT NULL,
    until_revision BIGINT       NOT NULL,
    until_time     DATETIME(6)  NOT NULL DEFAULT CURRENT_TIMESTAMP(6),
    name           VARCHAR(255) NOT NULL,
    daily_quota    INT          NULL,
    monthly_quota  INT          NULL,
    PRIMARY KEY (company_id, until_revision)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- How many mails of a month carry a job. The month is given by its first day.
CREATE TABLE IF NOT EXISTS job_months (
    month  DATE                               NOT NULL,
    source ENUM ('ledger', 'import', 'trial') NOT NULL,
    job    INT UNSIGNED                       NOT NULL,
    mails  INT                                NOT NULL,
    PRIMARY KEY (month, source, job)
);

-- How many of the ledger's mails of a day, or of a month, carry a job of a company's.
CREATE TABLE IF NOT EXISTS company_mails (
    period     ENUM ('day', 'month') NOT NULL,
    first_day  DATE                  NOT NULL,
    company_id VARCHAR(255)          NOT NULL,
    mails      INT                   NOT NULL,
    PRIMARY KEY (period, first_day, company_id)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

REPLACE INTO job_months (month, source, job, mails)
SELECT day - INTERVAL (DAY(day) - 1) DAY AS month, 'ledger', job, SUM(mails) FROM job_mails GROUP BY month, job;

REPLACE INTO company_mails (period, first_day, company_id, mails)
SELECT m.period, m.first_day, v.company_id, SUM(m.mails)
FROM (SELECT 'day' AS period, day AS first_day, job, mails FROM job_mails
      UNION ALL SELECT 'month', month, job, mails FROM job_months WHERE source = 'ledger') m
JOIN (SELECT num, MAX(revision) AS revision FROM job_versions GROUP BY num) latest ON latest.num = m.job
JOIN job_versions v ON v.num = latest.num AND v.revision = latest.revision
GROUP BY m.period, m.first_day, v.company_id;
