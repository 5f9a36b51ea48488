"""What each document is: its kind, issuer, date, reference and title."""
