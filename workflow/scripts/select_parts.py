from lvqflow.runtime.job import run
from lvqflow.studies.lifelong.select import select_parts

if __name__ == "__main__":
    run(snakemake, select_parts)
