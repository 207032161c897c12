SELECT id AS token_id, name, roles, fields AS scope, digest, actor AS issued_by, recorded_at AS issued_at,
    toBool(id IN (SELECT token_id FROM revocations)) AS revoked
FROM tokens FINAL ORDER BY recorded_at, id
