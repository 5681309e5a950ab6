-- The latest format, whole. A column that holds a digest names a file in `files/`, by its SHA-256.
-- Each table's first column is its key.

-- `revision` grows with every change to the gallery, and is never reused, even by a later namesake.
CREATE TABLE galleries (name TEXT NOT NULL, revision BIGINT NOT NULL);

-- One enrolled page or image. A writer is a name that samples share.
CREATE TABLE samples (
    id TEXT NOT NULL,
    writer TEXT NOT NULL,
    name TEXT NOT NULL,      -- The file's path, as it was given.
    label TEXT NOT NULL,     -- As much of that path as may leave the machine.
    digest TEXT NOT NULL,    -- Of the original. It alone may be missing from `files/`, after a salvage.
    page INTEGER NOT NULL,
    words INTEGER NOT NULL,
    marks TEXT NOT NULL,     -- Empty for a whole page. Otherwise the digest of the words that the user chose.
    added TIMESTAMP NOT NULL,
    model TEXT NOT NULL,     -- The hash of the model that made these two:
    inks TEXT NOT NULL,      -- the digest of its words' ink,
    vectors TEXT NOT NULL,   -- and of their embeddings.
    note TEXT NOT NULL,      -- Empty, or why the page could not be read again, and so has its earlier words.
    gallery TEXT NOT NULL,
    revision BIGINT NOT NULL -- The gallery's, when this writer last changed.
);

-- Answers, as they were given.
CREATE TABLE identifications (
    id TEXT NOT NULL,
    made TIMESTAMP NOT NULL,
    gallery TEXT NOT NULL,
    revision BIGINT NOT NULL,
    model TEXT NOT NULL,
    file TEXT NOT NULL,
    digest TEXT NOT NULL,    -- Of the file that was asked about, which is not stored.
    page INTEGER NOT NULL,
    words INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    ranking TEXT NOT NULL,   -- JSON: [writer, probability] pairs, best first.
    stranger DOUBLE NOT NULL,
    reason TEXT NOT NULL,
    whole BOOLEAN NOT NULL,  -- The page was answered alone and unmarked, so a batch may reuse the answer.
    path TEXT,               -- The file or zip on disk; or else
    kept TEXT,               -- the digest of the prepared writing.
    details TEXT NOT NULL,   -- JSON: whatever else the answer said. Names stand under the key "writer".
    writers TEXT NOT NULL    -- JSON: each name in the answer, and what that writer is called now.
);

-- Scripts that the user added and kept. `pictures` and `embedded` are digests of .npz files of plain arrays;
-- `embedded` is made again from `pictures` when the hash of the `encoder` changes.
CREATE TABLE digit_sets (name TEXT NOT NULL, pictures TEXT NOT NULL, encoder TEXT NOT NULL, embedded TEXT NOT NULL);

-- Similarity matrices that the atlas has shown. `settings` is JSON.
CREATE TABLE matrices (
    digest TEXT NOT NULL,
    made TIMESTAMP NOT NULL,
    settings TEXT NOT NULL,
    labels TEXT[] NOT NULL,
    similarity DOUBLE[][] NOT NULL,
    newick TEXT NOT NULL
);

-- Every file that a record needs, and that record's table. No other file is kept.
CREATE VIEW used AS
SELECT unnest([digest, inks, vectors]) AS digest, 'samples' AS owner FROM samples
UNION ALL SELECT kept, 'identifications' FROM identifications WHERE kept IS NOT NULL
UNION ALL SELECT unnest([pictures, embedded]), 'digit_sets' FROM digit_sets;
