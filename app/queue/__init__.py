"""The job queues, which wake workers. What there is to do is in the store."""
