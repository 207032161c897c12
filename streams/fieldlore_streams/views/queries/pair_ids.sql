SELECT DISTINCT id FROM envelopes WHERE topic = 'calibrations' AND type = 'PairFormed'
