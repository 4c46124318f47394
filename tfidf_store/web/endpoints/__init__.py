"""The JSON API. Each function is an endpoint, and its keyword arguments are the parameters."""
