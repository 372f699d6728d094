-- +goose Up

-- A revoked token has no row. The audit log says who created and revoked each.
CREATE TABLE IF NOT EXISTS api_tokens (
    name         VARCHAR(64)  NOT NULL PRIMARY KEY,
    -- The SHA-256 of the token, which is random and too long to guess.
    hash         BINARY(32)   NOT NULL,
    role         VARCHAR(16)  NOT NULL,
    created_at   DATETIME(6)  NOT NULL,
    last_used_at DATETIME(6)  NULL,
    UNIQUE KEY by_hash (hash)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;
