-- +goose Up

-- history_pruned_to is the latest day whose imported history has been pruned. The monthly counts still have it.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'installation' AND column_name = 'history_pruned_to'),
    'DO 0',
    'ALTER TABLE installation ADD COLUMN history_pruned_to DATE NOT NULL DEFAULT ''1970-01-01''');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
