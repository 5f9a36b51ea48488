"""Keys: labelled values that hold within a document and change between documents."""
