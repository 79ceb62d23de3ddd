"""Training the letter tagger."""
