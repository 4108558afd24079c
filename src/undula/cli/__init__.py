"""The `undula` command: the only code that prints."""
