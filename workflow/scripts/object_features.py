from lvqflow.runtime.job import run
from lvqflow.studies.lifelong.extract import extract_views

if __name__ == "__main__":
    run(snakemake, extract_views)
