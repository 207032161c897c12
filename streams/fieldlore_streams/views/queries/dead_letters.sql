SELECT topic, partition, offset, reason, base64Encode(message) AS message_base64, recorded_at
FROM dead_letters FINAL ORDER BY recorded_at DESC, topic, partition, offset LIMIT {limit:UInt32}
