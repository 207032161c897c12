-- The first event with an id is the one that counts, so the earliest row is kept.
CREATE TABLE IF NOT EXISTS assertions (
    event String, cause String, number Int64, agent Nullable(String), field LowCardinality(String), conversation Nullable(String),
    asset_id Nullable(String), asset_version Nullable(Int64), subject_id String, type String, subject String,
    value String, conditions Array(String), quote String, disproof String, rests_on Array(String), recorded_at DateTime64(6, 'UTC'),
    earliness Int64 MATERIALIZED -toUnixTimestamp64Micro(recorded_at)
) ENGINE = ReplacingMergeTree(earliness) ORDER BY (event, number) SETTINGS fsync_after_insert = 1, index_granularity = 512;

CREATE TABLE IF NOT EXISTS contradictions (
    id String, agent String, field LowCardinality(String), kind LowCardinality(String), severity Float64, verified Bool,
    answer String, number Int64, against String, against_number Int64, recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY (agent, field, id) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS overturned (result String, number Int64)
ENGINE = ReplacingMergeTree ORDER BY (result, number) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS alerts (
    id String, type LowCardinality(String), agent String, field LowCardinality(String), confidence Float64,
    reason String, count Int64, recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY (agent, field, id) SETTINGS fsync_after_insert = 1;
