-- +goose Up

-- A keyword has a row for section 0, and for each other section that has any of its members. An older row has them all.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'keyword_sets' AND column_name = 'section'),
    'DO 0',
    'ALTER TABLE keyword_sets ADD COLUMN section SMALLINT UNSIGNED NOT NULL DEFAULT 0,
        DROP PRIMARY KEY, ADD PRIMARY KEY (text_revision, term, section)');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

-- section is that of all the block's candidates. It is NULL in an older block and in a trial's, which may have anyone.
SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'history_blocks' AND column_name = 'section'),
    'DO 0',
    'ALTER TABLE history_blocks ADD COLUMN section SMALLINT UNSIGNED NULL');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;

SET @change = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = DATABASE() AND table_name = 'shadow_slots' AND column_name = 'section'),
    'DO 0',
    'ALTER TABLE shadow_slots ADD COLUMN section SMALLINT UNSIGNED NULL');
PREPARE change_table FROM @change;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
