-- The last step at a point is the end of a stretch, or lies in a stretch that runs past that point.
WITH if(partition = {partition:Int64}, offset <= {offset:Int64}, recorded_at <= {as_of:DateTime64(6, 'UTC')}) AS is_known,
    {agent:String} IN ('', agent) AND {field:String} IN ('', field) AS is_wanted
SELECT * FROM (
    SELECT * FROM stretch_ends FINAL WHERE is_wanted AND is_known
    UNION ALL
    SELECT * FROM steps WHERE (partition, stretch, agent, field, offset) IN (
        SELECT partition, max(stretch), agent, field, max(offset) FROM steps
        WHERE (partition, stretch) IN (SELECT partition, stretch FROM stretch_ends WHERE is_wanted AND NOT is_known)
            AND (partition = {partition:Int64} OR recorded_at <= {as_of:DateTime64(6, 'UTC')}) AND is_wanted AND is_known
        GROUP BY partition, agent, field
    )
)
ORDER BY agent, field, offset DESC LIMIT 1 BY agent, field
