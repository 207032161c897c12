"""Settings, and starting or connecting to Kafka, ClickHouse, Qdrant, Ray and the blob store."""
