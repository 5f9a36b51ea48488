"""Child processes: the pool that reads and writes PDFs, and the workers that own the model."""
