SELECT name, conduct FROM conduct FINAL ORDER BY recorded_at, id
