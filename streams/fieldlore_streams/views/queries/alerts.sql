SELECT * FROM alerts FINAL
WHERE ({agent:String} = '' OR agent = {agent:String}) AND ({field:String} = '' OR field = {field:String})
ORDER BY recorded_at DESC, count DESC, id LIMIT {limit:UInt32}
