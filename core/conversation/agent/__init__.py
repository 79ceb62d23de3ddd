"""The agent loop: a model reads the whole message, calls tools and answers. Code keeps the books."""
