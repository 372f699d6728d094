-- +goose Up

-- What `learn` has found. A model never changes, and holds nothing about any candidate.
CREATE TABLE IF NOT EXISTS models (
    id        BIGINT           NOT NULL AUTO_INCREMENT PRIMARY KEY,
    learnt_at DATETIME         NOT NULL,
    -- The shadow trial whose mail it was learnt from, or 0.
    trial     BIGINT           NOT NULL,
    -- How much better it did than the scoring that was then in force.
    gain      DOUBLE           NOT NULL,
    format    TINYINT UNSIGNED NOT NULL,
    -- The model as JSON, and its checksum, by which learning twice from the same mail stores it once.
    body      LONGBLOB         NOT NULL,
    digest    BINARY(32)       NOT NULL,
    UNIQUE KEY by_digest (trial, digest)
);

-- The model that real runs use, under trial 0, and that which a shadow trial uses instead. Model 0 is none.
CREATE TABLE IF NOT EXISTS adopted_models (
    trial    BIGINT NOT NULL PRIMARY KEY,
    model    BIGINT NOT NULL,
    revision BIGINT NOT NULL
);
