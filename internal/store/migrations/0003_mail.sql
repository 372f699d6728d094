-- +goose Up

-- Every change to a planned mail is made under this row's lock, which is what makes a claim's checks atomic.
CREATE TABLE IF NOT EXISTS ledger (
    id              TINYINT     NOT NULL PRIMARY KEY,
    -- Whether an operator has ever let mail go through a relay that reaches real people.
    relay_confirmed BOOL        NOT NULL DEFAULT FALSE,
    -- The time up to which the send rate is spent, by all workers together.
    rate_spent_to   DATETIME(6) NULL
);
INSERT INTO ledger (id) VALUES (1) ON DUPLICATE KEY UPDATE id = id;

CREATE TABLE IF NOT EXISTS slots (
    id              BIGINT          NOT NULL AUTO_INCREMENT PRIMARY KEY,
    date            DATE            NOT NULL,
    name            VARCHAR(32)     NOT NULL,
    -- Random, so that no other installation or restored backup repeats a Message-ID.
    tag             VARCHAR(16)     NOT NULL,
    state           ENUM ('waiting', 'sending', 'finished', 'cancelled', 'abandoned') NOT NULL,
    -- What stops an unfinished slot from sending, or '' for nothing.
    brake           VARCHAR(16)     NOT NULL DEFAULT '',
    reason          VARCHAR(1000)   NOT NULL DEFAULT '',
    confirmed       BOOL            NOT NULL DEFAULT FALSE,
    opened_at       DATETIME(6)     NOT NULL,
    expires_at      DATETIME(6)     NOT NULL,
    ended_at        DATETIME(6)     NULL,
    -- Only the latest attempt at planning may write.
    plan_attempt    INT             NOT NULL DEFAULT 0,
    -- Set with the plan, which left out all that history_blocks held at this revision.
    run_id          BIGINT          NULL,
    revision        BIGINT          NOT NULL DEFAULT 0,
    jobs_per_mail   INT             NOT NULL DEFAULT 0,
    pair_days       INT             NOT NULL DEFAULT 0,
    employer_days   INT             NOT NULL DEFAULT 0,
    -- How many of the slot's mails have gone out, or may have.
    reached         INT             NOT NULL DEFAULT 0,
    -- history_blocks has the slot's pairs, from folded_revision on, when the two counts are equal.
    changes         BIGINT          NOT NULL DEFAULT 0,
    folded_changes  BIGINT          NOT NULL DEFAULT 0,
    folded_revision BIGINT          NOT NULL DEFAULT 0,
    folded_digest   BIGINT UNSIGNED NOT NULL DEFAULT 0,
    -- It went out after the backup that this database was restored from, and may never send again.
    sealed          BOOL            NOT NULL DEFAULT FALSE,
    UNIQUE KEY by_date (date, name)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- One row a mail. Every key starts with the slot or only grows, so a slot's writes touch only its own pages
-- however long the ledger is; look an address up with slot_id IN (...). Jobs are packed as in shortlists.
CREATE TABLE IF NOT EXISTS deliveries (
    slot_id            BIGINT          NOT NULL,
    candidate          INT UNSIGNED    NOT NULL,
    address            VARCHAR(254)    NOT NULL,
    -- 'claimed' is a pending mail that a connection is sending.
    state              ENUM ('pending', 'claimed', 'sent', 'suppressed', 'failed', 'expired', 'unknown') NOT NULL DEFAULT 'pending',
    reason             VARCHAR(255)    NOT NULL DEFAULT '',
    jobs               VARBINARY(700)  NOT NULL,
    -- The next-best jobs, which take the place of any that a claim must drop.
    spares             VARBINARY(700)  NOT NULL,
    -- The planned jobs that were placed for their own exposure.
    spread             VARBINARY(700)  NOT NULL DEFAULT '',
    -- The jobs of attempts that ended unknown and were redriven. They count as mailed whatever follows.
    doubted            VARBINARY(2100) NOT NULL DEFAULT '',
    attempts           INT             NOT NULL DEFAULT 0,
    next_attempt_at    DATETIME(6)     NULL,
    -- The sender that claimed the mail and has not yet said what became of it.
    claim              VARCHAR(64)     NOT NULL DEFAULT '',
    -- The candidate's version, and the revision of everything else, at the latest claim.
    candidate_revision BIGINT          NOT NULL DEFAULT 0,
    revision           BIGINT          NOT NULL DEFAULT 0,
    changed_at         DATETIME(6)     NOT NULL DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6),
    -- The cursor of the view scout_deliveries. It is NULL while the mail is pending.
    change_id          BIGINT          NULL,
    PRIMARY KEY (slot_id, candidate),
    KEY by_change (change_id),
    UNIQUE KEY by_address (slot_id, address),
    KEY by_state (slot_id, state, candidate)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- How many claimed, sent and unknown mails of a day carry a job. Jobs with no quota are counted too,
-- since one may be set at noon.
CREATE TABLE IF NOT EXISTS job_mails (
    day   DATE         NOT NULL,
    job   INT UNSIGNED NOT NULL,
    mails INT          NOT NULL,
    PRIMARY KEY (day, job)
);
