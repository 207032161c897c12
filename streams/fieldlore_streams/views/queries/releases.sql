SELECT * EXCEPT offset FROM releases FINAL
JOIN (SELECT id, offset FROM envelopes WHERE topic = 'releases') AS logged USING id
ORDER BY offset LIMIT 1 BY name
