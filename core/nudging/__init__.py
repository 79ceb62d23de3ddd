"""Whether to speak, and what to say."""
