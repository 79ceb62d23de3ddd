"""From words about time, in seven languages, to moments and repeats."""
