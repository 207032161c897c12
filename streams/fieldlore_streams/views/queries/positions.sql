SELECT stage, topic, partition, max(position) AS position FROM positions GROUP BY ALL
