"""The proof for a failed deployment: build the service, start it and request its health check."""
