"""All that is stored about a user: seeing it, undoing, forgetting a thing in it, exporting and erasing it.

Each part says what it holds of a thing, and the rest goes by `user_id`.
"""
