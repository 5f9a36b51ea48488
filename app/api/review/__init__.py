"""The review page: static files that call the same routes as any other client."""
