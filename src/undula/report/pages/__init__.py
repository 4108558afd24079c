"""What the report of each command says and shows."""
