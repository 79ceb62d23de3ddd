"""Each channel turns its input into events, and shows messages. None changes any data itself."""
