from lvqflow.runtime.job import run
from lvqflow.studies.expression.split import make_folds

if __name__ == "__main__":
    run(snakemake, make_folds)
