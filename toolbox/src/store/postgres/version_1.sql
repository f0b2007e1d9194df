-- The tables of one toolbox. They have the names and columns of the embedded store's, so that one set of
-- statements serves both. `rowid` is the order of insertion, which SQLite keeps by itself.
CREATE TABLE approval (record bytea NOT NULL, hash text NOT NULL);
CREATE TABLE sources (source bytea NOT NULL, hash text NOT NULL, path text NOT NULL);
CREATE TABLE statements (id text PRIMARY KEY, serial bigint NOT NULL);
CREATE TABLE revoked_serials (serial bigint PRIMARY KEY);

CREATE TABLE audit (
    seq bigint PRIMARY KEY,
    entry text NOT NULL,
    hash text NOT NULL,
    -- The entry that this one follows from. One that follows from none has the other four instead.
    call_seq bigint,
    -- It repeats `seq`, so that a page is never sought by walking the primary key.
    head_seq bigint,
    caller text,
    tool text,
    user_id text
);
CREATE INDEX audit_by_call ON audit (call_seq) WHERE call_seq IS NOT NULL;
CREATE INDEX audit_by_caller ON audit (caller, head_seq) WHERE caller IS NOT NULL;
CREATE INDEX audit_by_tool ON audit (caller, tool, head_seq) WHERE tool IS NOT NULL;
CREATE INDEX audit_by_user ON audit (caller, user_id, head_seq) WHERE user_id IS NOT NULL;

CREATE TABLE call_ids (hash text PRIMARY KEY, seen bigint NOT NULL);
CREATE INDEX call_ids_by_age ON call_ids (seen);

CREATE TABLE counted_calls (
    counter text NOT NULL,
    number bigint NOT NULL,
    time bigint NOT NULL,
    expires bigint NOT NULL,
    PRIMARY KEY (counter, number)
);
CREATE INDEX counted_calls_by_age ON counted_calls (expires);

CREATE TABLE plans (
    record bytea NOT NULL,
    hash text NOT NULL,
    id text NOT NULL UNIQUE,
    made bigint NOT NULL,
    state text NOT NULL,
    request text,
    change text,
    caller text,
    tool text,
    user_id text,
    rowid bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY
);
CREATE INDEX plans_by_age ON plans (made);
CREATE INDEX plans_by_request ON plans (request);
CREATE INDEX plans_by_state ON plans (state, made);
CREATE INDEX plans_by_caller ON plans (caller, state, made, rowid);
CREATE INDEX plans_by_tool ON plans (caller, tool, state, made, rowid);
CREATE INDEX plans_by_user ON plans (caller, user_id, state, made, rowid);

CREATE TABLE plan_parts (
    record bytea NOT NULL,
    hash text NOT NULL,
    plan text NOT NULL,
    kind text NOT NULL,
    rowid bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY
);
CREATE INDEX parts_by_plan ON plan_parts (plan);

CREATE TABLE chunks (
    hash text NOT NULL UNIQUE,
    used bigint NOT NULL,
    bytes bytea NOT NULL,
    rowid bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY
);
CREATE INDEX chunks_by_age ON chunks (used);

CREATE TABLE journal (record bytea NOT NULL, hash text NOT NULL);

CREATE TABLE notices (
    id text NOT NULL UNIQUE,
    body text NOT NULL,
    made bigint NOT NULL,
    due bigint NOT NULL,
    failures bigint NOT NULL,
    rowid bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY
);
CREATE INDEX notices_by_age ON notices (made);
CREATE INDEX notices_by_turn ON notices (due);

CREATE TABLE readiness (summary text NOT NULL);

CREATE TABLE holdings (
    conversation text NOT NULL,
    what text NOT NULL,
    tool text NOT NULL,
    time bigint NOT NULL,
    PRIMARY KEY (conversation, what, tool)
);
