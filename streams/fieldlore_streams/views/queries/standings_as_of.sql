SELECT * FROM steps FINAL WHERE (agent, field, offset) IN (
    SELECT agent, field, max(offset) FROM steps
    WHERE ({agent:String} = '' OR agent = {agent:String}) AND ({field:String} = '' OR field = {field:String})
        AND recorded_at <= {as_of:DateTime64(6, 'UTC')}
    GROUP BY agent, field
)
ORDER BY agent, field
