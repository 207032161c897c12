SELECT field, kind, status, count() AS assets FROM (
    SELECT field, kind, status, successors FROM asset_versions
    WHERE if(
        CRC32(field) % {partitions:UInt32} = {partition:Int64}, source_offset <= {offset:Int64},
        recorded_at <= {as_of:DateTime64(6, 'UTC')}
    )
    ORDER BY asset_id, version DESC LIMIT 1 BY asset_id
)
WHERE empty(successors) GROUP BY ALL ORDER BY ALL
