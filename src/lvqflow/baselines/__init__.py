"""The methods that the prototype learners are compared with."""
