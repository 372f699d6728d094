-- +goose Up

-- Each of these columns is the version of a packed layout. MySQL has no ADD COLUMN IF NOT EXISTS.

-- slots.format is that of the lists of jobs in the slot's rows of deliveries.
SET @add_slot_format = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'slots' AND column_name = 'format'),
    'DO 0',
    'ALTER TABLE slots ADD COLUMN format TINYINT UNSIGNED NOT NULL DEFAULT 1');
PREPARE add_slot_format FROM @add_slot_format;
EXECUTE add_slot_format;
DEALLOCATE PREPARE add_slot_format;

-- The other two are that of the row's pairs.
SET @add_block_format = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'history_blocks' AND column_name = 'format'),
    'DO 0',
    'ALTER TABLE history_blocks ADD COLUMN format TINYINT UNSIGNED NOT NULL DEFAULT 1');
PREPARE add_block_format FROM @add_block_format;
EXECUTE add_block_format;
DEALLOCATE PREPARE add_block_format;

SET @add_shadow_format = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'shadow_slots' AND column_name = 'format'),
    'DO 0',
    'ALTER TABLE shadow_slots ADD COLUMN format TINYINT UNSIGNED NOT NULL DEFAULT 1');
PREPARE add_shadow_format FROM @add_shadow_format;
EXECUTE add_shadow_format;
DEALLOCATE PREPARE add_shadow_format;
