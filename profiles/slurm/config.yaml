# snakemake --profile profiles/slurm. Each rule works out its memory and time from the size of its input.
executor: slurm
jobs: 100
retries: 2  # each with more memory and time
latency-wait: 30
show-failed-logs: true  # else the cause stays in a log file

# The default, sacct, hangs on clusters without accounting and misses an outside scancel.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5

# Short jobs share an allocation: this many at once, or fewer if --cores is lower.
groups: [classify=training, final_model=training, stream=streams, first_stream=streams, scenario=scenarios]
group-components: [training=8, streams=5, scenarios=3]

# Your cluster may need these:
# default-resources:
#   slurm_partition: short
#   slurm_account: my_lab
