-- Files, each once, whichever galleries and identifications use them. They are cut into parts because
-- DuckDB reads 2,048 rows at a time, and that many whole scans would not fit in memory.
CREATE TABLE documents (digest TEXT NOT NULL, part INTEGER NOT NULL, data BLOB NOT NULL);

-- `revision` grows with every change to the gallery, and is never reused, even by a later namesake.
CREATE TABLE galleries (name TEXT NOT NULL, revision BIGINT NOT NULL);

-- One enrolled page or image. A writer is a name that samples share.
CREATE TABLE samples (
    id TEXT NOT NULL,
    writer TEXT NOT NULL,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    page INTEGER NOT NULL,
    words INTEGER NOT NULL,
    marks TEXT NOT NULL,     -- Empty, or a digest of the words that the user chose from the page.
    added TIMESTAMP NOT NULL,
    gallery TEXT NOT NULL,
    revision BIGINT NOT NULL -- The gallery's, when this writer last changed.
);

-- A sample's words: their ink, packed, and their vectors as little-endian float32, one row a word.
CREATE TABLE embeddings (sample TEXT NOT NULL, model TEXT NOT NULL, inks BLOB NOT NULL, vectors BLOB NOT NULL);

CREATE TABLE identifications (
    id TEXT NOT NULL,
    made TIMESTAMP NOT NULL,
    gallery TEXT NOT NULL,
    revision BIGINT NOT NULL,
    model TEXT NOT NULL,
    file TEXT NOT NULL,
    digest TEXT NOT NULL,
    page INTEGER NOT NULL,
    words INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    ranking TEXT NOT NULL,   -- JSON: [writer, probability] pairs, best first.
    stranger DOUBLE NOT NULL,
    reason TEXT NOT NULL,
    whole BOOLEAN NOT NULL,  -- The page was answered alone and unmarked, so a batch may reuse the answer.
    path TEXT,               -- The file or zip on disk; or else
    kept TEXT                -- the digest of the prepared writing in `documents`.
);
