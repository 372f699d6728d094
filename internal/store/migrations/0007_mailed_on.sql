-- +goose Up

-- The day of a mail's latest claim, from which its cooldowns count. Where it is NULL, the slot's date stands in.
-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @add_mailed_on = IF(
    EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'deliveries' AND column_name = 'mailed_on'),
    'DO 0', 'ALTER TABLE deliveries ADD COLUMN mailed_on DATE NULL');
PREPARE add_mailed_on FROM @add_mailed_on;
EXECUTE add_mailed_on;
DEALLOCATE PREPARE add_mailed_on;
