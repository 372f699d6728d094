-- +goose Up

-- What people did about a job. A row with job 0 is an opt-out, copied here to be credited to a mail like the rest.
CREATE TABLE IF NOT EXISTS outcomes (
    candidate  INT UNSIGNED NOT NULL,
    job        INT UNSIGNED NOT NULL,
    kind       ENUM ('click', 'reply', 'apply', 'dismiss', 'unsubscribe', 'bounce', 'complaint') NOT NULL,
    at         DATETIME     NOT NULL,
    -- The day of at. No later slot can have caused the outcome.
    day        DATE         NOT NULL,
    -- A run sees the row from this revision on. Only an application or a dismissal takes a revision of its own.
    revision   BIGINT       NOT NULL DEFAULT 0,
    -- The real slot that its scout id named, or 0.
    named_slot BIGINT       NOT NULL DEFAULT 0,
    state      ENUM ('new', 'credited', 'unmatched') NOT NULL DEFAULT 'new',
    -- Whose mail it is credited to: a row of slots if trial is 0, and otherwise a row of shadow_slots.
    trial      BIGINT       NOT NULL DEFAULT 0,
    slot_id    BIGINT       NOT NULL DEFAULT 0,
    PRIMARY KEY (candidate, job, kind, at),
    KEY by_state (state, day),
    KEY by_slot (trial, slot_id)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Requests for job links. After a few seconds, those of people become outcomes, and all are deleted.
CREATE TABLE IF NOT EXISTS link_visits (
    candidate INT UNSIGNED     NOT NULL,
    slot_id   BIGINT           NOT NULL,
    job       INT UNSIGNED     NOT NULL,
    at        DATETIME         NOT NULL,
    -- When the mail was sent, and how many job links it has.
    sent_at   DATETIME         NOT NULL,
    links     TINYINT UNSIGNED NOT NULL,
    PRIMARY KEY (candidate, slot_id, job, at)
);

-- A shadow trial's mails, with the order and the scores that shadow_slots lacks. Jobs are packed as in deliveries.
CREATE TABLE IF NOT EXISTS shadow_mails (
    trial     BIGINT         NOT NULL,
    slot_id   BIGINT         NOT NULL,
    candidate INT UNSIGNED   NOT NULL,
    jobs      VARBINARY(700) NOT NULL,
    arm       ENUM ('', 'control', 'treatment') NOT NULL DEFAULT '',
    PRIMARY KEY (trial, slot_id, candidate)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- How far the totals have been counted. They change only under this row's lock, in the transaction that moves it.
CREATE TABLE IF NOT EXISTS result_cursors (
    id          TINYINT NOT NULL PRIMARY KEY,
    change_id   BIGINT  NOT NULL DEFAULT 0,
    shadow_slot BIGINT  NOT NULL DEFAULT 0,
    optout_seq  BIGINT  NOT NULL DEFAULT 0
);
INSERT INTO result_cursors (id) VALUES (1) ON DUPLICATE KEY UPDATE id = id;

-- Which of a real slot's mails are in the totals, as a bitmap of candidates. A sent mail may change again.
CREATE TABLE IF NOT EXISTS counted_mails (
    slot_id    BIGINT     NOT NULL PRIMARY KEY,
    candidates MEDIUMBLOB NOT NULL
);

-- The results of the mail of span days from day on, for one company or, under '', for all. They name no person.
CREATE TABLE IF NOT EXISTS result_totals (
    trial      BIGINT           NOT NULL,
    company_id VARCHAR(255)     NOT NULL,
    span       TINYINT          NOT NULL,
    day        DATE             NOT NULL,
    format     TINYINT UNSIGNED NOT NULL,
    -- The whole, and then its parts by slot, job, company, place, score and arm.
    whole      VARBINARY(100)   NOT NULL,
    parts      MEDIUMBLOB       NOT NULL,
    PRIMARY KEY (trial, span, day, company_id)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @add_arm = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'deliveries' AND column_name = 'arm'),
    'DO 0',
    'ALTER TABLE deliveries ADD COLUMN arm ENUM ('''', ''control'', ''treatment'') NOT NULL DEFAULT ''''');
PREPARE add_arm FROM @add_arm;
EXECUTE add_arm;
DEALLOCATE PREPARE add_arm;
