CREATE TABLE IF NOT EXISTS pairs (
    id String, origin LowCardinality(String), field LowCardinality(String), task String, prompt String, chosen String,
    rejected String, weight Float64, rests_on Array(String), recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY id SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS training_steps (run_id String, step Int64, steps Int64, loss Float64)
ENGINE = ReplacingMergeTree ORDER BY (run_id, step) SETTINGS fsync_after_insert = 1
