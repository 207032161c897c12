SELECT * FROM experts FINAL ORDER BY name, field
