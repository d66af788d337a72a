from lvqflow.runtime.job import run
from lvqflow.studies.expression.aggregate import aggregate_folds

if __name__ == "__main__":
    run(snakemake, aggregate_folds)
