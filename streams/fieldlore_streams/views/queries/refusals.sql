SELECT cause, reason FROM refusals WHERE cause IN {ids:Array(String)}
