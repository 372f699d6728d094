-- +goose Up

CREATE TABLE IF NOT EXISTS experiments (
    id               BIGINT      NOT NULL AUTO_INCREMENT PRIMARY KEY,
    -- The shadow trial in which it was started, or 0.
    trial            BIGINT      NOT NULL,
    name             VARCHAR(64) NOT NULL,
    -- The treatment's share of addresses, in ten-thousandths.
    share            INT         NOT NULL,
    measure          VARCHAR(16) NOT NULL,
    -- Both are JSON: the changes as people read them, and as slots and runs apply them.
    settings         TEXT        NOT NULL,
    changes          MEDIUMTEXT  NOT NULL,
    started_at       DATETIME(6) NOT NULL,
    started_revision BIGINT      NOT NULL,
    stopped_at       DATETIME(6) NULL,
    stopped_revision BIGINT      NULL,
    -- The report's sums as JSON, once they are final. They name no person.
    final_sums       TEXT        NULL,
    UNIQUE KEY by_name (trial, name)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- The slots that were planned under an experiment, in the real ledger or a trial's. A row outlives its slot.
CREATE TABLE IF NOT EXISTS experiment_slots (
    trial           BIGINT      NOT NULL,
    date            DATE        NOT NULL,
    slot            VARCHAR(32) NOT NULL,
    slot_id         BIGINT      NOT NULL,
    experiment      BIGINT      NOT NULL,
    -- The day on which its mail was to reach people.
    day             DATE        NOT NULL,
    control_mails   INT         NOT NULL,
    treatment_mails INT         NOT NULL,
    PRIMARY KEY (trial, date, slot)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Everyone whom one of those slots could have mailed, as they were in the first such slot.
CREATE TABLE IF NOT EXISTS participants (
    trial      BIGINT       NOT NULL,
    experiment BIGINT       NOT NULL,
    candidate  INT UNSIGNED NOT NULL,
    -- The lowest candidate number at their address.
    person     INT UNSIGNED NOT NULL,
    arm        ENUM ('control', 'treatment') NOT NULL,
    first_day  DATE         NOT NULL,
    PRIMARY KEY (trial, experiment, candidate),
    KEY by_candidate (candidate)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;
