"""The running process: its settings and files, the backlog, delivery, training runs and health."""
