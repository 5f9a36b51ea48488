"""From a file to its parts, across worker processes. It knows nothing of HTTP or storage."""
