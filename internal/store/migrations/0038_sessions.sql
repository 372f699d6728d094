-- +goose Up

-- A session that has been ended keeps its row until it expires, so that its link cannot be used again.
CREATE TABLE IF NOT EXISTS console_sessions (
    -- The SHA-256 of the secret in the cookie, which is random and too long to guess.
    hash       BINARY(32)   NOT NULL PRIMARY KEY,
    account    VARCHAR(255) NOT NULL,
    role       VARCHAR(16)  NOT NULL,
    method     VARCHAR(16)  NOT NULL,
    -- The id of the link that began the session, if one did. The unique key lets a link work only once.
    link_id    VARCHAR(32)  NULL,
    began_at   DATETIME(6)  NOT NULL,
    expires_at DATETIME(6)  NOT NULL,
    ended      BOOLEAN      NOT NULL DEFAULT FALSE,
    UNIQUE KEY by_link (link_id),
    KEY by_account (account)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- These keys let the audit log be searched. MySQL has no ADD KEY IF NOT EXISTS.
SET @extend_log = IF(
    EXISTS (SELECT 1 FROM information_schema.statistics
            WHERE table_schema = DATABASE() AND table_name = 'audit_log' AND index_name = 'by_time'),
    'DO 0',
    'ALTER TABLE audit_log ADD KEY by_time (at), ADD KEY by_actor (actor), ADD KEY by_action (action),
        ADD KEY by_candidate (candidate_id)');
PREPARE extend_log FROM @extend_log;
EXECUTE extend_log;
DEALLOCATE PREPARE extend_log;
