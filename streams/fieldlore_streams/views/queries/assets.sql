-- Each asset's last version at a point, or in a release. An empty list filters nothing.
WITH {ids:Array(String)} AS ids, {fields:Array(String)} AS in_fields, {kinds:Array(String)} AS kinds,
    {statuses:Array(String)} AS statuses, {cut_fields:Array(String)} AS cut_fields, {cuts:Array(Int64)} AS cuts
SELECT * FROM (
    SELECT * FROM asset_versions
    WHERE (empty(ids) OR asset_id IN ids) AND (empty(in_fields) OR field IN in_fields)
        AND if(
            CRC32(field) % {partitions:UInt32} = {partition:Int64}, source_offset <= {offset:Int64},
            recorded_at <= {as_of:DateTime64(6, 'UTC')}
        )
        AND (empty(cuts) OR source_offset < cuts[indexOf(cut_fields, field)])
    ORDER BY asset_id, version DESC LIMIT 1 BY asset_id
)
WHERE (empty(kinds) OR kind IN kinds) AND (empty(statuses) OR status IN statuses)
ORDER BY field, kind, asset_id
