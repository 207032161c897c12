-- The last full periods of an agent's scores in a field, since it last wrote with another model.
WITH {agent:String} AS whose, {field:String} AS in_field, {length:Int64} AS length,
    (SELECT max(recorded_at) FROM interactions WHERE agent = whose AND model NOT IN ('', {model:String})) AS released
SELECT * FROM (
    SELECT intDiv(count - 1, length) AS period, avg(utility) AS mean_utility,
        argMax(utility, offset) - argMin(utility, offset) AS utility_trend,
        least(1, countIf(
            kind = 'contradiction' OR id IN (SELECT answer FROM contradictions WHERE agent = whose AND field = in_field)
            OR offset IN (SELECT offset FROM scores WHERE contradiction_penalty > 0 AND agent = whose AND field = in_field)
        ) / length) AS contradiction_rate
    FROM steps FINAL WHERE agent = whose AND field = in_field AND count > 0 AND recorded_at > released
    GROUP BY period HAVING countIf(kind = 'score') = length ORDER BY period DESC LIMIT 500
)
ORDER BY period
