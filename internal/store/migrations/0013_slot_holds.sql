-- +goose Up

-- slots.hold is why the plan was held, until a release covers all of its mail. slots.cancelled outlasts a redrive.
-- slots.redriven stops mail until the sources have been checked. MySQL has no ADD COLUMN IF NOT EXISTS.
SET @add_hold = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'slots' AND column_name = 'hold'),
    'DO 0',
    'ALTER TABLE slots ADD COLUMN hold VARCHAR(1000) NOT NULL DEFAULT '''',
         ADD COLUMN cancelled BOOL NOT NULL DEFAULT FALSE, ADD COLUMN redriven BOOL NOT NULL DEFAULT FALSE');
PREPARE add_hold FROM @add_hold;
EXECUTE add_hold;
DEALLOCATE PREPARE add_hold;

-- How far the relay is believed, once it has called a pending mail's mailbox dead.
SET @add_bounce = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'deliveries' AND column_name = 'bounce'),
    'DO 0',
    'ALTER TABLE deliveries
         ADD COLUMN bounce ENUM ('''', ''suspected'', ''credible'', ''unproven'') NOT NULL DEFAULT ''''');
PREPARE add_bounce FROM @add_bounce;
EXECUTE add_bounce;
DEALLOCATE PREPARE add_bounce;

-- Until now only the reasons of its mail showed that a redriven slot had been cancelled, or had run out while held.
UPDATE slots s SET cancelled = TRUE
WHERE state = 'cancelled' OR EXISTS (SELECT 1 FROM deliveries d FORCE INDEX (by_state)
    WHERE d.slot_id = s.id AND d.state = 'expired' AND d.reason LIKE 'the slot was cancelled%');

UPDATE slots SET hold = reason WHERE hold = '' AND brake = 'held';

-- The hold on the first slot to real people needs no record, since every sender checks it.
UPDATE slots s SET hold = IF(reason = '' OR ended_at IS NULL, 'its time ran out while it was held', reason)
WHERE hold = '' AND reason NOT LIKE 'it is the first ever%'
    AND EXISTS (SELECT 1 FROM deliveries d FORCE INDEX (by_state)
    WHERE d.slot_id = s.id AND d.state = 'expired' AND d.reason LIKE 'the slot''s time ran out while it was held%');

-- Cancelling left no trace of a hold, so a slot that had tried no mail by then counts as held, unless it was released.
UPDATE slots s SET hold = 'it was cancelled before any mail went, and may have been held'
WHERE hold = '' AND cancelled AND run_id IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM audit_log a WHERE a.action = 'release' AND a.object = CONCAT(s.date, ' ', s.name))
    AND (changes = 0 OR
        (SELECT MIN(changed_at) FROM deliveries d WHERE d.slot_id = s.id AND d.attempts > 0) >
        (SELECT MIN(changed_at) FROM deliveries d WHERE d.slot_id = s.id AND d.state = 'expired'));
