-- The last step at a point is the end of a stretch, or lies in a stretch that runs past that point.
-- Each is found on a few narrow columns first, and only then read whole.
WITH if(partition = {partition:Int64}, offset <= {offset:Int64}, recorded_at <= {as_of:DateTime64(6, 'UTC')}) AS is_known,
    ({agent:String} = '' OR agent = {agent:String}) AND ({field:String} = '' OR field = {field:String}) AS is_wanted
SELECT * FROM steps WHERE (partition, stretch, agent, field, offset) IN (
    SELECT partition, max(stretch), agent, field, max(offset) FROM (
        SELECT partition, stretch, agent, field, offset FROM stretch_ends WHERE is_wanted AND is_known
        UNION ALL
        SELECT partition, stretch, agent, field, offset FROM steps
        WHERE (partition, stretch) IN (
            SELECT partition, stretch FROM stretch_ends WHERE is_wanted AND NOT is_known
                AND (partition != {partition:Int64} OR stretch = intDiv({offset:Int64}, {stretch:Int64}))
            GROUP BY ALL
        )
            AND (partition = {partition:Int64} OR recorded_at <= {as_of:DateTime64(6, 'UTC')}) AND is_wanted AND is_known
    )
    GROUP BY partition, agent, field
)
ORDER BY agent, field LIMIT 1 BY agent, field
