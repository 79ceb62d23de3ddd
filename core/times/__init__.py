"""From words about time, in English or Russian, to moments and repeats."""
