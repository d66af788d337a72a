"""The protocol `incremental`: which rows arrive in which step, learning step by step, and the measures."""
