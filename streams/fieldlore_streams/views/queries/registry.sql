SELECT type, id, actor, happened_at, recorded_at, body, offset FROM envelopes FINAL
WHERE topic = 'calibrations' AND type IN ('CalibrationRequested', 'CalibrationEnded', 'AdapterDeployed') AND offset > {after:Int64}
ORDER BY offset
