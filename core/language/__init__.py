"""Words, times and translations. Nothing here reads what is stored or calls a model."""
