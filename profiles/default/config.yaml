# Snakemake reads this profile on every run. It wins over --profile, and the command line wins over both.
scheduler: greedy  # the default starts a solver for every job
