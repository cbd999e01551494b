"""The job queues, and the rules for trying a job again. No other package imports arq."""
