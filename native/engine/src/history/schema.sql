-- Version 1 of the history store. Only failures get a row for each test; a report's other tests passed.

CREATE TABLE builds (
    id       INTEGER PRIMARY KEY,
    module   TEXT NOT NULL,
    code     TEXT,              -- equal for builds of the same code; NULL where that is unknown
    revision TEXT NOT NULL,     -- the git commit, for people; may be empty
    millis   INTEGER NOT NULL   -- the time of all its tests
);

CREATE TABLE tests (
    id     INTEGER PRIMARY KEY,
    module TEXT NOT NULL,
    name   TEXT NOT NULL,
    UNIQUE (module, name)
);

-- The tests that a report ran. Build after build, a class has the same ones.
CREATE TABLE rosters (
    id     INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE
);

CREATE TABLE roster_tests (
    test   INTEGER NOT NULL REFERENCES tests,
    roster INTEGER NOT NULL REFERENCES rosters,
    PRIMARY KEY (test, roster)
) WITHOUT ROWID;

CREATE TABLE reports (
    id     INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    build  INTEGER NOT NULL REFERENCES builds,
    roster INTEGER NOT NULL REFERENCES rosters,
    time   INTEGER NOT NULL     -- milliseconds since 1970
);

-- One row for each attempt that failed.
CREATE TABLE failures (
    report    INTEGER NOT NULL REFERENCES reports,
    test      INTEGER NOT NULL REFERENCES tests,
    recovered INTEGER NOT NULL, -- 1 if a rerun passed
    millis    INTEGER NOT NULL,
    message   TEXT NOT NULL
);
