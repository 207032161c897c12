-- What agents asserted and tests showed, newest first. An agent of NULL is a test.
SELECT event, number, agent, field, conversation, type, subject_id, subject, value, conditions, quote, recorded_at
FROM assertions FINAL
WHERE asset_id IS NULL AND ({agent:String} = '' OR agent = {agent:String}) AND ({field:String} = '' OR field = {field:String})
    AND ({event:String} = '' OR event = {event:String})
ORDER BY recorded_at DESC, event, number LIMIT {limit:UInt32}
