CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE problems (path TEXT, line INTEGER, message TEXT, hint TEXT);
CREATE INDEX problems_path ON problems (path);
CREATE TABLE ignored (path TEXT PRIMARY KEY) WITHOUT ROWID;

-- Row numbers derive from the content, not from the order of indexing, so that ties break alike after a rebuild.
CREATE TABLE documents (
    id TEXT PRIMARY KEY, num INTEGER UNIQUE, signature TEXT, checksum BLOB, name TEXT, type TEXT, parent TEXT,
    ref TEXT, user TEXT, sensitivity TEXT, size INTEGER, folded TEXT, parent_key TEXT, archived_from TEXT
) WITHOUT ROWID;
CREATE INDEX documents_folded ON documents (folded);
CREATE INDEX documents_parent ON documents (parent_key);
CREATE INDEX documents_archived ON documents (archived_from) WHERE archived_from IS NOT NULL;
CREATE INDEX documents_unsure ON documents (id) WHERE signature = '';
CREATE INDEX documents_user ON documents (user) WHERE user IS NOT NULL;
CREATE TABLE names (key TEXT, doc TEXT, rank INTEGER, PRIMARY KEY (key, doc)) WITHOUT ROWID;
CREATE INDEX names_doc ON names (doc);
CREATE TABLE forms (form TEXT, fit INTEGER, doc TEXT, PRIMARY KEY (form, fit, doc)) WITHOUT ROWID;
CREATE INDEX forms_doc ON forms (doc, form);
-- The globs of the files that a document is about.
CREATE TABLE paths (doc TEXT, place INTEGER, glob TEXT, PRIMARY KEY (doc, place)) WITHOUT ROWID;
CREATE TABLE entries (
    num INTEGER PRIMARY KEY, id TEXT, doc TEXT, headings TEXT, text TEXT, line INTEGER, sensitivity TEXT, user TEXT,
    pinned INTEGER, valid_from TEXT, valid_until TEXT, form TEXT, columns TEXT,
    lead TEXT, lead_sensitivity TEXT, step INTEGER, terms TEXT, context TEXT
);
CREATE INDEX entries_id ON entries (id);
CREATE INDEX entries_dated ON entries (doc) WHERE coalesce(valid_from, valid_until) IS NOT NULL;
CREATE VIRTUAL TABLE entries_text USING fts5 (terms, content='', tokenize='ascii');

CREATE TABLE segments (path TEXT PRIMARY KEY, signature TEXT, size INTEGER, lines INTEGER, checksum INTEGER) WITHOUT ROWID;
CREATE TABLE observations (
    num INTEGER PRIMARY KEY, id TEXT UNIQUE, text TEXT, source TEXT, at TEXT, received TEXT, kind TEXT, about TEXT,
    section TEXT, key TEXT, speaker TEXT, user TEXT, session TEXT, tags TEXT, sensitivity TEXT, terms TEXT,
    context TEXT
);
CREATE INDEX observations_session ON observations (session, kind, num) WHERE session IS NOT NULL;
CREATE INDEX observations_key ON observations (key COLLATE NOCASE) WHERE key IS NOT NULL;
CREATE INDEX observations_events ON observations (num) WHERE kind = 'event';
CREATE INDEX observations_claims ON observations (num) WHERE kind IN ('fact', 'record');
CREATE VIRTUAL TABLE observations_text USING fts5 (terms, content='', tokenize='ascii');
CREATE TABLE pending (num INTEGER PRIMARY KEY);
-- The trusted messages that state something, and those of them that have no `read:` mark and no citation.
CREATE TABLE statements (num INTEGER PRIMARY KEY);
CREATE TABLE unread (num INTEGER PRIMARY KEY);

-- How many entries and observations hold each term. The empty term counts all of them.
CREATE TABLE frequencies (term TEXT PRIMARY KEY, entries INTEGER DEFAULT 0, observations INTEGER DEFAULT 0) WITHOUT ROWID;

-- From the log.
CREATE TABLE claims (
    id TEXT PRIMARY KEY, doc TEXT, print TEXT, origin TEXT, at TEXT, key TEXT, evidence TEXT, replaces TEXT,
    score REAL, half_life REAL, commit_id TEXT, live INTEGER
) WITHOUT ROWID;
CREATE INDEX claims_print ON claims (print);
CREATE INDEX claims_habit ON claims (doc) WHERE score IS NOT NULL AND live;
CREATE INDEX claims_at ON claims (at);
CREATE TABLE citations (observation TEXT, entry TEXT, PRIMARY KEY (observation, entry)) WITHOUT ROWID;
CREATE INDEX citations_entry ON citations (entry);
CREATE TABLE consumed (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE removals (
    doc TEXT, gist TEXT, text TEXT, at TEXT, evidence TEXT, commit_id TEXT, PRIMARY KEY (doc, gist)
) WITHOUT ROWID;
-- The merges that no write has followed yet.
CREATE TABLE merges (commit_id TEXT);
-- The machine changes of rebased commits that no write has followed yet. `tip` is the last commit known to follow.
-- Without a `doc`, `text` is the mark of a removal, which a rebase may have put after a machine's copy of the line.
CREATE TABLE replayed (commit_id TEXT, doc TEXT, section TEXT, text TEXT, is_removal INTEGER, tip TEXT);
-- The observations that are older than the history. A fact is `waiting` until a consolidation has looked at it.
CREATE TABLE doubtful (id TEXT PRIMARY KEY, gist TEXT, waiting INTEGER) WITHOUT ROWID;
CREATE INDEX doubtful_gist ON doubtful (gist) WHERE gist IS NOT NULL;
CREATE INDEX doubtful_waiting ON doubtful (waiting) WHERE waiting;
CREATE TABLE imports (commit_id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE deletions (at TEXT);
CREATE TABLE renames (old TEXT, new TEXT, at REAL, PRIMARY KEY (old, new)) WITHOUT ROWID;
CREATE INDEX renames_new ON renames (new);
-- Ids of documents and entries, before and after a rename. They hold until a new document takes the id `doc`.
CREATE TABLE successors (doc TEXT, old TEXT, new TEXT, PRIMARY KEY (old, new)) WITHOUT ROWID;
CREATE INDEX successors_doc ON successors (doc);
CREATE INDEX successors_new ON successors (new);
CREATE TABLE last_readable (doc TEXT PRIMARY KEY, blob TEXT) WITHOUT ROWID;
CREATE TABLE stale_saves (commit_id TEXT, path TEXT, at TEXT);
CREATE TABLE reverted_segments (path TEXT PRIMARY KEY, blob TEXT) WITHOUT ROWID;

-- What has been closed, from the files and the log. `gone` is when a document's deletion was committed, or 0.
CREATE TABLE closed_documents (
    key TEXT, doc TEXT, gone INTEGER, sensitivity TEXT, user TEXT, PRIMARY KEY (key, doc, gone)
) WITHOUT ROWID;
CREATE INDEX closed_documents_doc ON closed_documents (doc);
CREATE TABLE closed_lines (
    doc TEXT, mark TEXT, label TEXT, entry TEXT, sensitivity TEXT, user TEXT, on_disk INTEGER, PRIMARY KEY (doc, mark)
) WITHOUT ROWID;
CREATE INDEX closed_lines_mark ON closed_lines (mark, sensitivity, user);
CREATE INDEX closed_lines_entry ON closed_lines (entry);
CREATE TABLE closed_values (
    key TEXT, doc TEXT, mark TEXT, value TEXT, cues TEXT, stands_alone INTEGER, PRIMARY KEY (key, doc, mark, value, cues)
) WITHOUT ROWID;
CREATE INDEX closed_values_doc ON closed_values (doc);

-- Job history. `day` is the date's ordinal; a row is `live` if it is its job's newest and is not cancelled.
CREATE TABLE job_files (path TEXT PRIMARY KEY, signature TEXT, checksum BLOB) WITHOUT ROWID;
CREATE TABLE jobs (
    path TEXT, line INTEGER, live INTEGER, id TEXT, day INTEGER, topic TEXT, place TEXT, vendor TEXT,
    cancelled INTEGER, logged INTEGER, revision INTEGER, mark TEXT
);
CREATE INDEX jobs_path ON jobs (path);
CREATE INDEX jobs_id ON jobs (id);
CREATE INDEX jobs_place ON jobs (place);
CREATE INDEX jobs_topic ON jobs (topic, place, day, vendor, live) WHERE live;
CREATE INDEX jobs_vendor ON jobs (vendor) WHERE live;
CREATE INDEX jobs_logged ON jobs (day) WHERE logged;
-- Tallies of jobs are kept in memory for as long as the stamps stand, whichever process writes the index.
CREATE TRIGGER documents_added AFTER INSERT ON documents BEGIN REPLACE INTO meta VALUES ('names stamp', random()); END;
CREATE TRIGGER documents_gone AFTER DELETE ON documents BEGIN REPLACE INTO meta VALUES ('names stamp', random()); END;
CREATE TRIGGER renames_added AFTER INSERT ON renames BEGIN REPLACE INTO meta VALUES ('names stamp', random()); END;
