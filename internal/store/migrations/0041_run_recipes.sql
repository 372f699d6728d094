-- +goose Up

-- recipe is that of the compiled records that the run was prepared from. It is NULL until then.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'runs' AND column_name = 'recipe'),
    'DO 0',
    'ALTER TABLE runs ADD COLUMN recipe BIGINT NULL');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
