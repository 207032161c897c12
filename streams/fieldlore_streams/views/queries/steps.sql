-- Oldest first. Clocks may disagree, so a step never sorts before one that was applied ahead of it.
SELECT * FROM steps FINAL
WHERE ({agent:String} = '' OR agent = {agent:String}) AND ({field:String} = '' OR field = {field:String})
    AND if(partition = {partition:Int64}, offset <= {offset:Int64}, recorded_at <= {as_of:DateTime64(6, 'UTC')})
    AND (kind = 'score' OR {every_step:Bool})
ORDER BY max(recorded_at) OVER (PARTITION BY agent, field ORDER BY offset), offset, agent, field
