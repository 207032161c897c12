SELECT wording_id FROM wordings
WHERE positionCaseInsensitiveUTF8(statement, {words:String}) OR positionCaseInsensitiveUTF8(topic, {words:String})
