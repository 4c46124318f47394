"""Types, buffers and the small tools that every loop uses."""
