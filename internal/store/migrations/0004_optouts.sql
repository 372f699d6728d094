-- +goose Up

-- Who takes one mail a day. A row covers whom an opt-out would, and going back ends it.
CREATE TABLE IF NOT EXISTS daily_limits (
    candidate_id   VARCHAR(255) NOT NULL,
    address        VARCHAR(254) NOT NULL,
    revision       BIGINT       NOT NULL,
    until_revision BIGINT       NOT NULL DEFAULT 9223372036854775807,
    UNIQUE KEY by_candidate (candidate_id, address),
    KEY by_address (address)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- What staff have done by hand. A row commits with the change that it records.
CREATE TABLE IF NOT EXISTS audit_log (
    seq          BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
    at           DATETIME(6)   NOT NULL,
    actor        VARCHAR(255)  NOT NULL,
    action       VARCHAR(32)   NOT NULL,
    candidate_id VARCHAR(255)  NOT NULL,
    address      VARCHAR(254)  NOT NULL,
    -- What else the action names, such as the company of a block.
    object       VARCHAR(255)  NOT NULL,
    note         VARCHAR(1000) NOT NULL,
    KEY by_address (address)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;
