-- +goose Up

-- Each import of jobs, candidates or companies. It holds no personal data.
CREATE TABLE IF NOT EXISTS imports (
    id              BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
    kind            VARCHAR(16)  NOT NULL,
    source          VARCHAR(255) NOT NULL,
    started_at      DATETIME(6)  NOT NULL,
    -- 'unfinished' is an import that is running or was killed, and 'undoing' is the same for its undo.
    state           ENUM ('unfinished', 'done', 'failed', 'refused', 'undoing', 'undone') NOT NULL DEFAULT 'unfinished',
    added           INT          NOT NULL DEFAULT 0,
    updated         INT          NOT NULL DEFAULT 0,
    retired         INT          NOT NULL DEFAULT 0,
    rejected        INT          NOT NULL DEFAULT 0,
    withheld        INT          NOT NULL DEFAULT 0,
    -- Why it was refused, or what --force accepted.
    doubts          TEXT         NOT NULL,
    -- The span of the revisions that it wrote, or 0 for none.
    first_revision  BIGINT       NOT NULL DEFAULT 0,
    last_revision   BIGINT       NOT NULL DEFAULT 0,
    -- The first revision that its latest undo could write, or 0.
    undone_revision BIGINT       NOT NULL DEFAULT 0,
    -- The versions that it replaced are deleted, or about to be.
    pruned          BOOL         NOT NULL DEFAULT FALSE,
    KEY by_kind (kind, last_revision)
) CHARSET utf8mb4 COLLATE utf8mb4_0900_bin;

-- Which import wrote a revision. A row commits with the revision.
CREATE TABLE IF NOT EXISTS import_revisions (
    import_id BIGINT NOT NULL,
    revision  BIGINT NOT NULL,
    PRIMARY KEY (import_id, revision)
);
