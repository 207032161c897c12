-- Every table upserts on a key that follows from the log, so a redelivered event is one row. Read with FINAL.

CREATE TABLE IF NOT EXISTS positions (stage String, topic String, partition UInt32, position Int64)
ENGINE = ReplacingMergeTree(position) ORDER BY (stage, topic, partition) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS envelopes (
    topic LowCardinality(String), partition UInt32, offset Int64, type LowCardinality(String), digest FixedString(32),
    id String, actor LowCardinality(String), cause Nullable(String),
    happened_at DateTime64(6, 'UTC'), recorded_at DateTime64(6, 'UTC'), body String,
    INDEX by_id id TYPE bloom_filter
) ENGINE = ReplacingMergeTree ORDER BY (topic, partition, offset) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS scores (
    partition UInt32, offset Int64 CODEC(Delta, LZ4), digest FixedString(32) CODEC(NONE),
    id String, actor LowCardinality(String), cause Nullable(String),
    happened_at DateTime64(6, 'UTC'), recorded_at DateTime64(6, 'UTC'),
    agent String, field LowCardinality(String), pass_rate Float64, contradiction_penalty Float64,
    baseline_ratio Nullable(Float64), novel Bool, interaction_id Nullable(String)
) ENGINE = ReplacingMergeTree ORDER BY (partition, offset) SETTINGS fsync_after_insert = 1;

CREATE VIEW IF NOT EXISTS events AS
SELECT * FROM envelopes FINAL
UNION ALL
SELECT 'scores', partition, offset, 'ScoreGiven', digest, id, actor, cause, happened_at, recorded_at,
    trimRight(formatRow('JSONEachRow', agent, field, pass_rate, contradiction_penalty, baseline_ratio, novel, interaction_id), '\n')
FROM scores FINAL;

CREATE TABLE IF NOT EXISTS dead_letters (
    topic String, partition UInt32, offset Int64, reason String, message String, recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY (topic, partition, offset) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS refusals (cause String, source_offset Int64, reason String, recorded_at DateTime64(6, 'UTC'))
ENGINE = ReplacingMergeTree ORDER BY (cause, source_offset) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS publications (
    record_id String, id String, source String, field String, practitioner String, path String, blob String, size Int64,
    again Bool, rests_on Array(String), reading String, consent String, visible_to Array(String),
    actor String, happened_at DateTime64(6, 'UTC'), recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY (record_id, id) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS fates (
    record_id String, publication String, fate String, version Int64, replaces Nullable(String), assets Int64,
    source_offset Int64
) ENGINE = ReplacingMergeTree(source_offset) ORDER BY (record_id, publication) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS failures (
    record_id String, publication String, reason String, by_language_model Bool, recorded_at DateTime64(6, 'UTC')
)
ENGINE = ReplacingMergeTree ORDER BY (record_id, publication) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS passages (
    record_id String, publication String, start Int64, `end` Int64, text String CODEC(ZSTD),
    extractor LowCardinality(String), refused Array(Tuple(operator String, reason String, statement String, `where` String)),
    chunks Int64, calls Int64, input_tokens Int64, output_tokens Int64, recorded_at DateTime64(6, 'UTC')
)
ENGINE = ReplacingMergeTree ORDER BY (record_id, publication, start) SETTINGS fsync_after_insert = 1, index_granularity = 64;

CREATE TABLE IF NOT EXISTS wordings (
    wording_id String, statement String, topic String, `when` Array(String), `unless` Array(String),
    readers Array(String), conditions String, parts Array(Tuple(role String, words String)), embedder LowCardinality(String), vector String CODEC(NONE), plain_vector String CODEC(NONE)
) ENGINE = ReplacingMergeTree ORDER BY wording_id SETTINGS fsync_after_insert = 1, index_granularity = 128;

CREATE TABLE IF NOT EXISTS candidates (
    candidate_id String, record_id String, case_id String, extraction String, extractor LowCardinality(String), practitioner String,
    happened_at DateTime64(6, 'UTC'), recorded_at DateTime64(6, 'UTC'),
    visible_to Array(String), evidence Array(Tuple(start Int64, `end` Int64, quote String, `where` String))
) ENGINE = ReplacingMergeTree ORDER BY candidate_id SETTINGS fsync_after_insert = 1, index_granularity = 512;

CREATE TABLE IF NOT EXISTS reviews (
    id String, asset_id String, version Int64, verdict String, reviewer String, reason String, actor String,
    recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY id SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS asset_versions (
    asset_id String, version Int64, field LowCardinality(String), kind LowCardinality(String),
    status LowCardinality(String), wording_id String, worded_from String, reviewed Bool, outdated Bool,
    supports Array(Tuple(candidate_id String, record_id String, publication String, practitioner String, said_as String)),
    approved Bool, endorsers Array(String), endorsed_to LowCardinality(String), awaited Int64, reviser Nullable(String),
    links Array(Tuple(asset_id String, relation String, reason String)), successors Array(String), failed_in Array(String),
    change LowCardinality(String), cause String, source_offset Int64, recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY (asset_id, version) SETTINGS fsync_after_insert = 1, index_granularity = 512;

CREATE TABLE IF NOT EXISTS interactions (
    id String, actor String, agent Nullable(String), field Nullable(String), question String, facts Array(String),
    decision String, text String, reason String, citations Array(Tuple(asset_id String, version Int64, field String)),
    channel LowCardinality(String), scored_in String, conversation Nullable(String), questions Array(String), draft String,
    rests_on Array(String), model String, writing String, reached Array(String), release Nullable(String), recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree ORDER BY id SETTINGS fsync_after_insert = 1, index_granularity = 512;

CREATE TABLE IF NOT EXISTS fields (name String, version Int64, id String, terms String)
ENGINE = ReplacingMergeTree ORDER BY (name, version, id) SETTINGS fsync_after_insert = 1;

-- In stretches of the log, so that a look back at any time, or a replay, reads one stretch of each partition.
CREATE TABLE IF NOT EXISTS steps (
    partition UInt32, stretch Int64, agent String, field LowCardinality(String), offset Int64, kind LowCardinality(String), id String,
    happened_at DateTime64(6, 'UTC'), recorded_at DateTime64(6, 'UTC'), pass_rate Nullable(Float64), count Int64,
    confidence Float64, efficacy Nullable(Float64), curiosity Float64, utility Float64, forecast Float64,
    passes Float64, fails Float64, confidence_floor Float64, efficacy_floor Float64,
    shortfall LowCardinality(String), gate_changed Bool, drift Int8, scored_at DateTime64(6, 'UTC'),
    INDEX by_time recorded_at TYPE minmax GRANULARITY 1
) ENGINE = ReplacingMergeTree ORDER BY (partition, stretch, agent, field, offset) SETTINGS fsync_after_insert = 1;

-- The last step of each agent and field in each stretch.
CREATE TABLE IF NOT EXISTS stretch_ends AS steps
ENGINE = ReplacingMergeTree(offset) ORDER BY (partition, stretch, agent, field) SETTINGS fsync_after_insert = 1;

CREATE TABLE IF NOT EXISTS standings AS steps
ENGINE = ReplacingMergeTree(offset) ORDER BY (agent, field) SETTINGS fsync_after_insert = 1;

-- What was last published from each source.
CREATE TABLE IF NOT EXISTS sources (
    source String, record_id String, consent String, visible_to Array(String), recorded_at DateTime64(6, 'UTC')
) ENGINE = ReplacingMergeTree(recorded_at) ORDER BY source SETTINGS fsync_after_insert = 1;
