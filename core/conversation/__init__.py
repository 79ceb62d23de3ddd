"""From a message to actions and an answer: by a command, the fast path or the agent loop."""
