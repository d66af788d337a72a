from lvqflow.runtime.job import run
from lvqflow.studies.lifelong.aggregate import aggregate_streams

if __name__ == "__main__":
    run(snakemake, aggregate_streams)
