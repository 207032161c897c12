SELECT * FROM standings FINAL
WHERE ({agent:String} = '' OR agent = {agent:String}) AND ({field:String} = '' OR field = {field:String})
ORDER BY agent, field
