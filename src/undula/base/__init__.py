"""What every layer shares: input, errors, kernels and threads."""
