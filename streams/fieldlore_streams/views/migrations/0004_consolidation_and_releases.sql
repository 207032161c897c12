CREATE TABLE IF NOT EXISTS comparisons (asset_id String, publication String, done Bool, source_offset Int64)
ENGINE = ReplacingMergeTree(source_offset) ORDER BY asset_id SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS judgments (
    asset_id String, wording_id String, other String, other_wording_id String, relation LowCardinality(String),
    reason LowCardinality(String), judge LowCardinality(String), id String, recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY (asset_id, wording_id, other, other_wording_id) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS policies (field String, policy String, recorded_at DateTime64(6, 'UTC'))
ENGINE = ReplacingMergeTree(recorded_at) ORDER BY field SETTINGS fsync_after_insert = 1;

-- The scores that name an interaction.
CREATE TABLE IF NOT EXISTS graded (
    interaction_id String, id String, agent String, pass_rate Float64, contradiction_penalty Float64,
    baseline_ratio Nullable(Float64), recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY (interaction_id, agent, id) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS asset_results (
    interaction_id String, asset_id String, version Int64, pass_rate Float64, recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY (interaction_id, asset_id) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS releases (
    name String, id String, positions Array(Tuple(field String, position Int64)), actor String,
    recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY (name, id) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS pins (agent String, release Nullable(String), recorded_at DateTime64(6, 'UTC'))
ENGINE = ReplacingMergeTree(recorded_at) ORDER BY agent SETTINGS fsync_after_insert = 1
