-- An agent's confidence in even stretches of its scores, with the range within each.
WITH (SELECT max(count) FROM standings WHERE agent = {agent:String} AND field = {field:String}) AS scores
SELECT max(steps.count) AS count, argMax(steps.confidence, offset) AS confidence, min(steps.confidence) AS least,
    max(steps.confidence) AS most, argMax(steps.confidence_floor, offset) AS confidence_floor,
    max(steps.recorded_at) AS recorded_at
FROM steps WHERE agent = {agent:String} AND field = {field:String} AND steps.count > 0
GROUP BY intDiv(steps.count - 1, intDiv(ifNull(scores, 0), {points:Int64}) + 1) ORDER BY count
