SELECT id FROM interactions FINAL WHERE hasAny(arrayPushBack(rests_on, id), {ids:Array(String)})
