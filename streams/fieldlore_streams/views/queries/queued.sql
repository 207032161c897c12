-- Publications that have not ended. With no source, all of them.
SELECT count() AS count FROM publications FINAL
WHERE ({source:String} = '' OR source = {source:String}) AND record_id != {other_than:String}
    AND id NOT IN (SELECT publication FROM fates) AND record_id NOT IN withdrawn
