"""Training the safety screen. It is the tagger's network, on examples of its own."""
