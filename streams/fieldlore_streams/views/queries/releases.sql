SELECT * FROM releases FINAL ORDER BY recorded_at, id LIMIT 1 BY name
