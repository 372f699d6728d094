-- +goose Up

-- The time up to which the rate of a domain in the setting domain_rates is spent, by all workers together.
-- It changes only under the ledger's lock.
CREATE TABLE IF NOT EXISTS domain_rates (
    domain   VARCHAR(254) NOT NULL PRIMARY KEY,
    spent_to DATETIME(6)  NOT NULL
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- In a warm-up the daily cap grows by cap_growth ten-thousandths a day, going by the slots after cap_after_slot.
-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @add_growth = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'rollout' AND column_name = 'cap_growth'),
    'DO 0',
    'ALTER TABLE rollout ADD COLUMN cap_growth INT NOT NULL DEFAULT 0,
         ADD COLUMN cap_after_slot BIGINT NOT NULL DEFAULT 0');
PREPARE add_growth FROM @add_growth;
EXECUTE add_growth;
DEALLOCATE PREPARE add_growth;

-- An operator resumed the slot after it paused for its bounce or complaint rate.
SET @add_accepted = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'slots' AND column_name = 'rates_accepted'),
    'DO 0',
    'ALTER TABLE slots ADD COLUMN rates_accepted BOOL NOT NULL DEFAULT FALSE');
PREPARE add_accepted FROM @add_accepted;
EXECUTE add_accepted;
DEALLOCATE PREPARE add_accepted;
