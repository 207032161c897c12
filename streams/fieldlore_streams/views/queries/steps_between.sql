SELECT * FROM steps FINAL
WHERE stretch BETWEEN intDiv({start:Int64}, {stretch:Int64}) AND intDiv({end:Int64} - 1, {stretch:Int64})
    AND partition = {partition:UInt32} AND offset >= {start:Int64} AND offset < {end:Int64}
ORDER BY offset, agent
