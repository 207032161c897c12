-- Each asset's last version at a time. An empty list filters nothing.
WITH {ids:Array(String)} AS ids, {fields:Array(String)} AS in_fields, {kinds:Array(String)} AS kinds,
    {statuses:Array(String)} AS statuses
SELECT * FROM (
    SELECT * FROM asset_versions
    WHERE (empty(ids) OR asset_id IN ids) AND (empty(in_fields) OR field IN in_fields)
        AND recorded_at <= {as_of:DateTime64(6, 'UTC')}
    ORDER BY asset_id, version DESC LIMIT 1 BY asset_id
)
WHERE (empty(kinds) OR kind IN kinds) AND (empty(statuses) OR status IN statuses)
ORDER BY field, kind, asset_id
