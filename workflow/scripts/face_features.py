from lvqflow.runtime.job import run
from lvqflow.studies.expression.extract import extract_features

if __name__ == "__main__":
    run(snakemake, extract_features)
