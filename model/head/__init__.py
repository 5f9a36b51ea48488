"""The trained MLP, its file, and the reasons for its scores."""
