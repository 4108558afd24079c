"""The most that undula takes. Past these it refuses at once, before memory runs out."""

MAX_SAMPLES_PER_SERIES = 100_000_000
MAX_SERIES = 10_000_000
