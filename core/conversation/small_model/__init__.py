"""The reply to a message that asks for no action."""
