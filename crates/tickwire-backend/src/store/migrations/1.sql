-- Times are milliseconds since 1970. `/* clustered */` becomes WITHOUT ROWID on SQLite, and
-- `/* bytewise */` the C collation on PostgreSQL.

-- A row outlives its account, so that no uid is used twice. Every transaction that changes anything of an
-- account's raises its version.
CREATE TABLE accounts (
    uid BIGINT PRIMARY KEY,
    version BIGINT NOT NULL,
    name TEXT NOT NULL,
    profile TEXT NOT NULL
) /* clustered */;

-- `name:` and a name in lower case, or `token:` and a token's subject.
CREATE TABLE logins (
    login TEXT PRIMARY KEY,
    uid BIGINT NOT NULL
) /* clustered */;
CREATE INDEX logins_by_uid ON logins (uid);

CREATE TABLE holdings (
    uid BIGINT NOT NULL,
    item TEXT NOT NULL,
    amount BIGINT NOT NULL CHECK (amount >= 0),
    PRIMARY KEY (uid, item)
) /* clustered */;

CREATE TABLE ledger (
    uid BIGINT NOT NULL,
    entry BIGINT NOT NULL,
    at BIGINT NOT NULL,
    item TEXT NOT NULL,
    change BIGINT NOT NULL,
    balance BIGINT NOT NULL,
    cause TEXT NOT NULL,
    PRIMARY KEY (uid, entry)
) /* clustered */;

-- The game's state as JSON, and under names that begin with `$`, the built-in services'.
CREATE TABLE facts (
    uid BIGINT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (uid, name)
);

-- An id is the uid, a colon, a letter for whose key it is, and the key. So an account's ids are one range.
CREATE TABLE receipts (
    id TEXT /* bytewise */ PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    reply TEXT NOT NULL,
    expires BIGINT NOT NULL
);
CREATE INDEX receipts_by_expiry ON receipts (expires);

-- The latest epoch of each room that has written.
CREATE TABLE fences (
    id BIGINT PRIMARY KEY,
    epoch BIGINT NOT NULL,
    expires BIGINT NOT NULL
) /* clustered */;
CREATE INDEX fences_by_expiry ON fences (expires);

CREATE TABLE timers (
    uid BIGINT NOT NULL,
    name TEXT NOT NULL,
    due BIGINT NOT NULL,
    service TEXT NOT NULL,
    args TEXT NOT NULL,
    PRIMARY KEY (uid, name)
);
CREATE INDEX timers_by_due ON timers (due);

-- `conflict` is 1 for a write that came second, and 2 once that has been settled.
CREATE TABLE saves (
    uid BIGINT NOT NULL,
    slot TEXT NOT NULL,
    version BIGINT NOT NULL,
    base BIGINT NOT NULL,
    conflict BIGINT NOT NULL,
    at BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    label TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (uid, slot, version)
);

CREATE TABLE trades (
    id BIGINT PRIMARY KEY,
    sender BIGINT NOT NULL,
    receiver BIGINT NOT NULL,
    give TEXT NOT NULL,
    want TEXT NOT NULL,
    expires BIGINT NOT NULL
);
CREATE INDEX trades_by_sender ON trades (sender);
CREATE INDEX trades_by_receiver ON trades (receiver);
CREATE INDEX trades_by_expiry ON trades (expires);

-- `place` is the score, negated where higher is better, so that the best always sort first.
CREATE TABLE scores (
    uid BIGINT NOT NULL,
    board TEXT NOT NULL,
    season TEXT NOT NULL,
    score BIGINT NOT NULL,
    place BIGINT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (uid, board, season)
) /* clustered */;
CREATE INDEX scores_in_order ON scores (board, season, place, at, uid);
