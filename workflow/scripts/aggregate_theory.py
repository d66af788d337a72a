from lvqflow.runtime.job import run
from lvqflow.studies.theory.aggregate import aggregate_scenarios

if __name__ == "__main__":
    run(snakemake, aggregate_scenarios)
