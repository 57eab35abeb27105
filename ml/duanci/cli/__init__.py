"""The `duanci` command. Each module adds its arguments, and imports what is heavy only to run."""
