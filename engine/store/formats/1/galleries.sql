-- Files as the user gave them, each once, whichever galleries and identifications use them.
CREATE TABLE documents (digest TEXT NOT NULL, data BLOB NOT NULL);
