-- Scripts that the user added and kept. `pictures` and `embedded` are .npz files of plain arrays;
-- `embedded` is made again from `pictures` when the hash of the `encoder` changes.
CREATE TABLE digit_sets (name TEXT NOT NULL, pictures BLOB NOT NULL, encoder TEXT NOT NULL, embedded BLOB NOT NULL);

-- Similarity matrices that the atlas has shown. `settings` is JSON.
CREATE TABLE matrices (
    digest TEXT NOT NULL,
    made TIMESTAMP NOT NULL,
    settings TEXT NOT NULL,
    labels TEXT[] NOT NULL,
    similarity DOUBLE[][] NOT NULL,
    newick TEXT NOT NULL
);
