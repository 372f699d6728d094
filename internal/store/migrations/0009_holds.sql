-- +goose Up

-- A rejected row may have carried a refusal, so its subject gets no mail while a row stands here. A hold
-- covers whom an opt-out would. It is deleted when it ends.
CREATE TABLE IF NOT EXISTS holds (
    seq          BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
    candidate_id VARCHAR(255)  NOT NULL,
    address      VARCHAR(254)  NOT NULL,
    kind         ENUM ('candidates', 'optouts', 'exclusions', 'unknown') NOT NULL,
    -- What a correction must give: see scout.Hold.
    awaits       VARCHAR(255)  NOT NULL,
    cause        VARCHAR(1000) NOT NULL,
    at           DATETIME(6)   NOT NULL,
    -- The revision that was current when the row was last rejected.
    revision     BIGINT        NOT NULL,
    UNIQUE KEY by_candidate (candidate_id, address, kind, awaits),
    KEY by_address (address)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- candidates.held did not say why, so only an operator can end those holds.
SET @has_held = EXISTS (SELECT 1 FROM information_schema.columns
                        WHERE table_schema = DATABASE() AND table_name = 'candidates' AND column_name = 'held');
SET @move_held = IF(@has_held,
    'INSERT INTO holds (candidate_id, address, kind, awaits, cause, at, revision)
     SELECT id, '''', ''unknown'', '''', '''', NOW(6), 0 FROM candidates WHERE held ON DUPLICATE KEY UPDATE seq = seq',
    'DO 0');
PREPARE move_held FROM @move_held;
EXECUTE move_held;
DEALLOCATE PREPARE move_held;
SET @drop_held = IF(@has_held, 'ALTER TABLE candidates DROP COLUMN held', 'DO 0');
PREPARE drop_held FROM @drop_held;
EXECUTE drop_held;
DEALLOCATE PREPARE drop_held;
