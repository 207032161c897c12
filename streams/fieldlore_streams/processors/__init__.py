"""The shells that run the folds over Kafka, under Faust."""
