SELECT agent, release FROM pins FINAL WHERE release IS NOT NULL
