SELECT * FROM withdrawals FINAL ORDER BY recorded_at, id
