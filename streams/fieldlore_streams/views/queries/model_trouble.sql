-- The language model's last failure, unless a record has been extracted since.
SELECT reason FROM failures
WHERE by_language_model AND recorded_at > (SELECT max(recorded_at) FROM passages WHERE calls > 0)
ORDER BY recorded_at DESC LIMIT 1
