SELECT name, version, terms FROM fields ORDER BY name, version DESC, id DESC LIMIT 1 BY name
