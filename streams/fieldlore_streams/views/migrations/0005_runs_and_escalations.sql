CREATE TABLE IF NOT EXISTS streamed (interaction_id String, text String)
ENGINE = ReplacingMergeTree ORDER BY interaction_id SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS run_moves (
    run_id String, turn Int64, id String, event String, erased Bool, agent String,
    citations Array(Tuple(asset_id String, version Int64, field String)),
    recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY (run_id, turn, id) SETTINGS fsync_after_insert = 1, index_granularity = 512;

CREATE TABLE IF NOT EXISTS experts (
    name String, field String, expertise Float64, credentials String, actor String, recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree(recorded_at) ORDER BY (name, field) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS conduct (id String, name String, conduct String, recorded_at DateTime64(6, 'UTC'))
ENGINE = ReplacingMergeTree ORDER BY id SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS escalations (
    id String, field String, agent String, question String, draft String, reason String, experts Array(String),
    restricted Bool, quotes Array(String), rests_on Array(String), recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY id SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS replies (
    escalation_id String, id String, expert String, pass_rate Nullable(Float64), answer String,
    record_id Nullable(String), recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY (escalation_id, id) SETTINGS fsync_after_insert = 1
