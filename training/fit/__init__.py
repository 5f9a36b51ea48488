"""Training, calibrating and retraining the head."""
