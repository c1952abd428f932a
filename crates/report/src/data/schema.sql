-- A ledger as tables, in SQL that both SQLite and PostgreSQL read. Loading it again replaces them.
DROP TABLE IF EXISTS bench_rounds;
DROP TABLE IF EXISTS bench_metrics;
DROP TABLE IF EXISTS bench_tools;
DROP TABLE IF EXISTS bench_gates;
DROP TABLE IF EXISTS bench_runs;
DROP TABLE IF EXISTS bench_lines;

CREATE TABLE bench_lines (          -- every intact line
    line TEXT PRIMARY KEY,          -- its id
    ordinal BIGINT NOT NULL,        -- its place by ancestry, from 1
    kind TEXT,                      -- claim, replay, challenge, retract, attest or import; null if it cannot be read
    target TEXT,                    -- the line that it replays, challenges, retracts or attests
    summary TEXT NOT NULL           -- what `bench log` says of it
);

CREATE TABLE bench_runs (           -- every claim, replay and challenge
    line TEXT PRIMARY KEY REFERENCES bench_lines,
    started TEXT NOT NULL,          -- RFC 3339, in UTC
    started_epoch BIGINT NOT NULL,  -- the same in seconds
    kind TEXT NOT NULL,             -- claim, replay or challenge
    imported BOOLEAN NOT NULL,      -- whether it is from somebody else's ledger
    status TEXT NOT NULL,           -- holds, fails, undecided, interrupted, baseline, retracted or unverified
    holds BOOLEAN NOT NULL,
    best_of_n BOOLEAN NOT NULL,     -- whether speed was judged with no test
    attempt BIGINT,                 -- its place among the attempts for its engine and corpus
    attempts BIGINT,                -- how many of those there are
    superseded_by TEXT,             -- the latest attempt that takes its place
    replay_of TEXT,
    agreement TEXT,                 -- of a replay: agrees, partly agrees, disagrees or undecided
    task TEXT NOT NULL,
    corpus TEXT NOT NULL,
    corpus_digest TEXT NOT NULL,
    split TEXT NOT NULL,
    whole_split BOOLEAN NOT NULL,   -- false if only chosen clips were run
    clips BIGINT NOT NULL,
    engine TEXT,                    -- null for a baseline
    metric TEXT NOT NULL,           -- the gated metric
    direction TEXT NOT NULL,        -- which way it is better: lower or higher
    source_commit TEXT,
    dirty BOOLEAN,
    rule BIGINT NOT NULL,           -- the version of the rules that judged it
    sentence TEXT,                  -- what it found, with every figure and condition
    replayable BOOLEAN              -- whether a stranger could replay it; null if its line does not say
);

-- The tables below have no rows for a line that does not verify. `scenario` is null in a run that has none.
CREATE TABLE bench_gates (
    line TEXT NOT NULL REFERENCES bench_runs,
    scenario TEXT,
    gate TEXT NOT NULL,             -- correctness, quality, speed or footprint
    outcome TEXT NOT NULL,          -- pass, fail, skipped or inconclusive
    finding TEXT NOT NULL
);

CREATE TABLE bench_tools (
    line TEXT NOT NULL REFERENCES bench_runs,
    scenario TEXT,
    tool TEXT NOT NULL,
    standing TEXT NOT NULL,         -- engine, rival, baseline or context
    version TEXT,
    missing BOOLEAN NOT NULL,
    faulty_clips BIGINT NOT NULL,
    quality DOUBLE PRECISION,       -- the gated metric
    quality_low DOUBLE PRECISION,   -- its bootstrap interval
    quality_high DOUBLE PRECISION,
    best_ns BIGINT,                 -- of the rounds; compare times only within one line
    median_ns BIGINT,
    p50_ns BIGINT,                  -- of the clips
    p99_ns BIGINT,
    peak_bytes BIGINT,
    program_bytes BIGINT,
    loss_ratio DOUBLE PRECISION,    -- on a reference: the engine's figure over this tool's
    time_ratio DOUBLE PRECISION,    -- the median over the paired rounds
    footprint_ratio DOUBLE PRECISION,
    clock TEXT NOT NULL,            -- of the rounds and their ratios: wall, cpu or warm
    time_ratio_low DOUBLE PRECISION,  -- the interval of time_ratio
    time_ratio_high DOUBLE PRECISION,
    best_time_ratio DOUBLE PRECISION, -- the ratio of the best rounds
    clip_time_ratio DOUBLE PRECISION, -- the geometric mean of the clips' ratios, by the wall clock
    slower_clips BIGINT,            -- on how many clips the engine took longer than this tool
    empty_outputs BIGINT NOT NULL
);

CREATE TABLE bench_metrics (        -- all of the task's figures
    line TEXT NOT NULL REFERENCES bench_runs,
    scenario TEXT,
    tool TEXT NOT NULL,
    class TEXT,                     -- null for all clips together
    metric TEXT NOT NULL,
    amount DOUBLE PRECISION         -- null if not measured
);

CREATE TABLE bench_rounds (
    line TEXT NOT NULL REFERENCES bench_runs,
    scenario TEXT,
    tool TEXT NOT NULL,
    round BIGINT NOT NULL,          -- from 1
    ns BIGINT NOT NULL              -- on the gated clock
);

CREATE INDEX bench_gates_line ON bench_gates (line);
CREATE INDEX bench_tools_line ON bench_tools (line);
CREATE INDEX bench_metrics_line ON bench_metrics (line);
CREATE INDEX bench_rounds_line ON bench_rounds (line);
