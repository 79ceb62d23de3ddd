"""Training the reader's tagger from the examples in this folder."""
