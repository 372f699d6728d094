-- +goose Up

-- What people have chosen about when they are mailed. A row covers whom an opt-out would. NULL is no choice.
CREATE TABLE IF NOT EXISTS mail_choices (
    candidate_id VARCHAR(255) NOT NULL,
    address      VARCHAR(254) NOT NULL,
    frequency    VARCHAR(16)  NULL,
    -- The first day after their pause.
    paused_until DATE         NULL,
    PRIMARY KEY (candidate_id, address),
    KEY by_address (address)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- It takes over from daily_limits, which is gone already if this migration was interrupted further down.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'daily_limits'),
    'INSERT INTO mail_choices (candidate_id, address, frequency)
        SELECT candidate_id, address, ''daily'' FROM daily_limits WHERE until_revision = 9223372036854775807
        ON DUPLICATE KEY UPDATE frequency = ''daily''',
    'DO 0');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
DROP TABLE IF EXISTS daily_limits;

-- recipients is a Roaring bitmap of the candidates in a block's pairs, so that pacing need not read those. It is NULL
-- in an older block until that is first read. newest_job is the highest job number at the time, or 0 if unknown.
-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'history_blocks' AND column_name = 'recipients'),
    'DO 0',
    'ALTER TABLE history_blocks ADD COLUMN recipients MEDIUMBLOB NULL,
        ADD COLUMN newest_job INT UNSIGNED NOT NULL DEFAULT 0');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- not_due counts the candidates whom the plan left for a later slot.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'shadow_slots' AND column_name = 'recipients'),
    'DO 0',
    'ALTER TABLE shadow_slots ADD COLUMN recipients MEDIUMBLOB NULL,
        ADD COLUMN newest_job INT UNSIGNED NOT NULL DEFAULT 0,
        ADD COLUMN not_due INT NOT NULL DEFAULT 0');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'slots' AND column_name = 'pacing'),
    'DO 0',
    'ALTER TABLE slots ADD COLUMN pacing VARCHAR(16) NOT NULL DEFAULT ''off'',
        ADD COLUMN not_due INT NOT NULL DEFAULT 0');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
