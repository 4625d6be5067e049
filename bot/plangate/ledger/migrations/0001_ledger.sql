-- Times are microseconds since 1970, in UTC. Nested values are JSON text.

CREATE TABLE tasks (
    seq          {serial},
    thread_id    TEXT NOT NULL UNIQUE,
    agent        TEXT NOT NULL,
    route        TEXT NOT NULL,
    transport    TEXT NOT NULL,
    channel      TEXT NOT NULL,
    approvers    TEXT NOT NULL,
    title        TEXT,
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,
    state        TEXT NOT NULL,
    turns        INTEGER NOT NULL,
    open_kinds   TEXT NOT NULL,
    last_turns   TEXT NOT NULL,
    last_outcome TEXT,
    report       TEXT,
    reports      INTEGER NOT NULL,
    retried      TEXT,
    root         TEXT,
    root_question_id TEXT,
    -- Derived from the columns above, for the indexes.
    thread       TEXT,
    audience     TEXT NOT NULL,
    stance_rank  INTEGER NOT NULL
);
CREATE INDEX tasks_of_agent ON tasks (agent, seq);
CREATE INDEX tasks_by_thread ON tasks (thread) WHERE thread IS NOT NULL;
CREATE INDEX tasks_by_stance ON tasks (audience, stance_rank, updated_at DESC);

CREATE TABLE questions (
    seq           {serial},
    question_id   TEXT NOT NULL UNIQUE,
    thread_id     TEXT NOT NULL,
    turn          INTEGER NOT NULL,
    agent         TEXT NOT NULL,
    kind          TEXT NOT NULL,
    route         TEXT NOT NULL,
    transport     TEXT NOT NULL,
    channel       TEXT NOT NULL,
    rules         TEXT NOT NULL,
    fallback      TEXT NOT NULL,
    created_at    BIGINT NOT NULL,
    deadline      BIGINT NOT NULL,
    digest        TEXT NOT NULL,
    requested_by  TEXT,
    barred        TEXT,
    gate          TEXT,
    previous_turn INTEGER,
    replaces      BOOLEAN NOT NULL,
    card          TEXT,
    parts_posted  TEXT NOT NULL,
    delivered_at  BIGINT,
    reminded_at   BIGINT,
    escalated_at  BIGINT,
    approvals     TEXT NOT NULL,
    doubted       BOOLEAN NOT NULL,
    status        TEXT NOT NULL,
    proceed       BOOLEAN NOT NULL,
    decision      TEXT,
    answered_by   TEXT,
    answered_via  TEXT,
    settled_at    BIGINT,
    problem       TEXT,
    -- Derived, for the indexes and for the size of a page.
    due_at        BIGINT NOT NULL,
    audience      TEXT NOT NULL,
    size          INTEGER NOT NULL,
    -- Long values come last, so that SQLite reaches the others without reading past them.
    title         TEXT,
    notes         TEXT NOT NULL,
    answers       TEXT,
    context       TEXT NOT NULL,
    prompts       TEXT NOT NULL,
    plan          TEXT,
    UNIQUE (thread_id, turn),
    CHECK (NOT proceed OR decision IS NULL OR decision = 'approve')
);
CREATE INDEX questions_by_status ON questions (status, seq);
CREATE INDEX questions_of_agent ON questions (agent, status, seq);
CREATE INDEX questions_of_task ON questions (thread_id, settled_at);
CREATE INDEX questions_due ON questions (due_at) WHERE settled_at IS NULL;
CREATE INDEX questions_waiting ON questions (audience, deadline) WHERE settled_at IS NULL;
CREATE INDEX questions_under_quorum ON questions (transport)
    WHERE settled_at IS NULL AND approvals <> '[]';

CREATE TABLE events (
    id          {serial},
    at          BIGINT NOT NULL,
    type        TEXT NOT NULL,
    thread_id   TEXT,
    question_id TEXT,
    actor       TEXT,
    agent       TEXT,
    data        TEXT NOT NULL
);
CREATE INDEX events_of_task ON events (thread_id, id);
CREATE INDEX events_of_agent ON events (agent, id);

CREATE TABLE outbox (
    id           {serial},
    kind         TEXT NOT NULL,
    thread_id    TEXT NOT NULL,
    transport    TEXT NOT NULL,
    channel      TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    question_id  TEXT,
    urgency      INTEGER NOT NULL,
    notice       TEXT,
    seat         TEXT,
    attempted_at BIGINT
);
CREATE INDEX outbox_attempts ON outbox (thread_id) WHERE attempted_at IS NOT NULL;

-- Idempotency keys. A gate's result is kept here, since it may have made no question.
CREATE TABLE used_keys (
    agent       TEXT NOT NULL,
    key         TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    used_at     BIGINT NOT NULL,
    thread_id   TEXT,
    question_id TEXT,
    evaluation  TEXT,
    PRIMARY KEY (agent, key)
);
CREATE INDEX used_keys_of_task ON used_keys (thread_id, question_id);

-- Each typed message is judged once.
CREATE TABLE verdicts (
    thread    TEXT NOT NULL,
    ref       TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    verdict   TEXT NOT NULL,
    PRIMARY KEY (thread, ref)
);
CREATE INDEX verdicts_of_task ON verdicts (thread_id);

-- Running counts, so that no limit or list has to count rows.
CREATE TABLE audiences (
    audience       TEXT PRIMARY KEY,
    agent          TEXT NOT NULL,
    transport      TEXT NOT NULL,
    channel        TEXT NOT NULL,
    approvers      TEXT NOT NULL,
    barred         TEXT,
    tasks          BIGINT NOT NULL,
    questions      BIGINT NOT NULL,
    open_questions BIGINT NOT NULL
);
CREATE INDEX audiences_of_agent ON audiences (agent);

-- Who has looked at their overview, and so should see it kept current.
CREATE TABLE viewers (
    transport TEXT NOT NULL,
    person    TEXT NOT NULL,
    seen_at   BIGINT NOT NULL,
    PRIMARY KEY (transport, person)
);

-- How far each follower of the events has come.
CREATE TABLE cursors (
    name     TEXT PRIMARY KEY,
    event_id BIGINT NOT NULL
);
