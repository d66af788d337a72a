"""The jobs that the rules in rules/ call, study by study, and all that it takes to run them and keep them current."""
