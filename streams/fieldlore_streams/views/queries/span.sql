SELECT min(recorded_at) AS first FROM envelopes WHERE type != 'Undecodable'
