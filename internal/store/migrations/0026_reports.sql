-- +goose Up

-- A value at the end of an ENUM changes no row.
ALTER TABLE deliveries MODIFY COLUMN state
    ENUM ('pending', 'claimed', 'sent', 'suppressed', 'failed', 'expired', 'unknown', 'bounced')
    NOT NULL DEFAULT 'pending';

-- What servers and providers have said about a mail: one row for each kind, however often it was said.
CREATE TABLE IF NOT EXISTS mail_reports (
    slot_id     BIGINT          NOT NULL,
    candidate   INT UNSIGNED    NOT NULL,
    kind        ENUM ('hard bounce', 'soft bounce', 'complaint', 'unsubscribe', 'delivered') NOT NULL,
    -- Why it bounced, or ''.
    cause       VARCHAR(32)     NOT NULL,
    -- The slot's date and the recipient's domain, by which reports are counted.
    day         DATE            NOT NULL,
    domain      VARCHAR(254)    NOT NULL,
    at          DATETIME(6)     NOT NULL DEFAULT CURRENT_TIMESTAMP(6),
    -- These two tell whether a report is the latest one again.
    source      VARCHAR(16)     NOT NULL,
    fingerprint BIGINT UNSIGNED NOT NULL,
    PRIMARY KEY (slot_id, candidate, kind),
    KEY by_kind (kind, candidate, day),
    KEY by_day (day, domain, kind)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- The ids of a relay that replaces our Message-ID, as Amazon SES does. A redriven mail may have several.
CREATE TABLE IF NOT EXISTS relay_ids (
    slot_id   BIGINT       NOT NULL,
    candidate INT UNSIGNED NOT NULL,
    id        VARCHAR(100) NOT NULL,
    PRIMARY KEY (slot_id, candidate, id),
    KEY by_id (id)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Returned mail and events that an operator should look at.
CREATE TABLE IF NOT EXISTS kept_messages (
    id        BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
    at        DATETIME(6)   NOT NULL DEFAULT CURRENT_TIMESTAMP(6),
    digest    BINARY(32)    NOT NULL,
    why       VARCHAR(2000) NOT NULL,
    content   MEDIUMBLOB    NOT NULL,
    -- The addresses in the content, which may be encoded there. Each has a line break before and after it.
    addresses MEDIUMTEXT    NOT NULL,
    UNIQUE KEY by_digest (digest)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;
