from lvqflow.runtime.job import run
from lvqflow.studies.expression.classify import classify_fold

if __name__ == "__main__":
    run(snakemake, classify_fold)
