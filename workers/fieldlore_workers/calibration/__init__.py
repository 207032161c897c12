"""Learning from pairs and reviews: training, the held-out check, and serving what was learnt."""
