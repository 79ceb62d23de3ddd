"""All that is stored about a user: seeing it, forgetting a thing in it, exporting it and erasing it.

Nothing here names a feature's table. Each part forgets for itself, and the rest goes by `user_id`.
"""
