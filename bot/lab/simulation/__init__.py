"""The channel whose human is a persona. The assistant sees only their statuses, words and taps."""
