# snakemake --profile profiles/slurm. Each rule works out its memory and time from the size of its input.
executor: slurm
jobs: 100
retries: 2  # each with more memory and time
latency-wait: 30
show-failed-logs: true  # else the cause stays in a log file

# The default, sacct, hangs on clusters without accounting and misses an outside scancel.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5

# Jobs of one group share an allocation. A data set takes one for its images and one for each 16 training jobs.
# The final models, which are calibrated on those, take another with all tables and the report.
groups:
  - render_faces=faces
  - index_faces=faces
  - register=faces
  - list_faces=faces
  - face_features=faces
  - read_table=faces
  - disturb=faces
  - disturbed_features=faces
  - folds=faces
  - gram=faces
  - project=projections
  - classify=training
  - transfer=training
  - permute=training
  - train_on_fewer=training
  - render_objects=objects
  - index_objects=objects
  - select_parts=objects
  - object_features=objects
  - read_embeddings=objects
  - stream=streams
  - first_stream=streams
  - scenario=scenarios
  - final_model=results
  - read_breakdown=results
  - aggregate_expression=results
  - aggregate_steps=results
  - diagnose=results
  - gather_learned=results
  - gather_permutations=results
  - gather_learning_curves=results
  - aggregate_transfer=results
  - aggregate_lifelong=results
  - aggregate_theory=results
  - report_expression=results
  - report_transfer=results
  - report_lifelong=results
  - report_theory=results
  - report=results
# So many run at once, or fewer if --cores is lower. Raise them if the queue is slow, lower them if it is quick.
group-components: [projections=2, training=16, streams=16, scenarios=3, results=16]

# Your cluster may need these:
# default-resources:
#   slurm_partition: short
#   slurm_account: my_lab

# A pretrained network can use a GPU. Each job of these rules then runs alone, with one. Give a time its unit, as in 2h.
# set-resources:
#   face_features: {gpu: 1, slurm_partition: gpu}
#   disturbed_features: {gpu: 1, slurm_partition: gpu}
#   object_features: {gpu: 1, slurm_partition: gpu}
# deep_lvq trains in these:
#   classify: {gpu: 1, slurm_partition: gpu}
#   transfer: {gpu: 1, slurm_partition: gpu}
#   final_model: {gpu: 1, slurm_partition: gpu}
