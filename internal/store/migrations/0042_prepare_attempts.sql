-- +goose Up

-- prepare_attempt numbers the one attempt that may store the run's pool.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'runs' AND column_name = 'prepare_attempt'),
    'DO 0',
    'ALTER TABLE runs ADD COLUMN prepare_attempt INT NOT NULL DEFAULT 0');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
