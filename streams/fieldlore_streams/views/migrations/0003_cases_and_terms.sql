CREATE TABLE IF NOT EXISTS remarks (
    field LowCardinality(String), case_id String, record_id String, publication String, title String CODEC(ZSTD),
    practitioner String, start Int64, `end` Int64, quote String CODEC(ZSTD), `where` String,
    elements Array(LowCardinality(String)), layers Array(LowCardinality(String)), refers_to Nullable(Int64),
    anchors Array(Tuple(start Int64, `end` Int64, term_id String, term String, unit String))
) ENGINE = ReplacingMergeTree ORDER BY (case_id, publication, start) SETTINGS fsync_after_insert = 1, index_granularity = 1024;

CREATE TABLE IF NOT EXISTS gap_answers (
    gap_id String, case_id String, asset_id Nullable(String), element String, question String, answer String,
    practitioner String, record_id String, recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree(recorded_at) ORDER BY gap_id SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS term_versions (
    field LowCardinality(String), term_id String, version Int64, readings Array(String), dimensions Array(String),
    definition Nullable(String), aliases Array(String), alias_of Nullable(String), left_open String,
    record_id Nullable(String), start Int64, `end` Int64, recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY (field, term_id, version) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS term_definitions (
    field LowCardinality(String), id String, term String, aliases Array(String), unit String, meaning String,
    retired Bool, reviewer String
) ENGINE = ReplacingMergeTree ORDER BY (field, id) SETTINGS fsync_after_insert = 1;

-- The last finished extraction of each record that no newer version has replaced.
CREATE VIEW IF NOT EXISTS current_publications AS
SELECT done.publication AS publication FROM (
    SELECT record_id, argMax(publication, source_offset) AS publication, max(source_offset) AS at
    FROM fates WHERE fate = 'done' GROUP BY record_id
) AS done
LEFT JOIN (
    SELECT assumeNotNull(replaces) AS record_id, max(source_offset) AS at FROM fates WHERE replaces IS NOT NULL GROUP BY record_id
) AS replaced ON replaced.record_id = done.record_id
WHERE replaced.at <= done.at
