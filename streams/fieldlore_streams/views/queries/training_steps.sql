SELECT run_id, step, steps, loss FROM training_steps FINAL WHERE run_id IN {ids:Array(String)} ORDER BY run_id, step
