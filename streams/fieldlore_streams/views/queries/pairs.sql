-- A model repeats what it was trained on, to any agent. So each record behind a pair must allow both,
-- and so must its latest version.
WITH barred AS (
    SELECT record_id FROM publications WHERE consent != 'advice_and_training' OR notEmpty(visible_to)
        OR source IN (SELECT source FROM sources FINAL WHERE consent != 'advice_and_training' OR notEmpty(visible_to))
)
SELECT *, toBool(NOT arrayExists(owner -> owner IN barred, rests_on)) AS may_train FROM pairs FINAL
WHERE NOT arrayExists(owner -> owner IN withdrawn, rests_on) ORDER BY recorded_at, id
