"""A worker process: it hands queued jobs to the features, and does the upkeep."""
