CREATE TABLE IF NOT EXISTS tokens (
    id String, name String, roles Array(String), fields Array(String), digest String, actor String,
    recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY id SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS revocations (token_id String, recorded_at DateTime64(6, 'UTC'))
ENGINE = ReplacingMergeTree ORDER BY token_id SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS withdrawals (
    id String, records Array(Tuple(record_id String, field String, blob String)), owners Array(String), actor String,
    recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY id SETTINGS fsync_after_insert = 1;

CREATE VIEW IF NOT EXISTS withdrawn AS SELECT arrayJoin(owners) AS owner FROM withdrawals
