-- A person's credentials, conduct and replies.
SELECT DISTINCT id FROM envelopes
WHERE topic = 'escalations' AND {name:String} IN (JSONExtractString(body, 'name'), JSONExtractString(body, 'expert'))
