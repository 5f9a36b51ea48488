"""The JSON that the service and the command line give."""
