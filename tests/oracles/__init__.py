"""A slow, obvious version of each kernel."""
