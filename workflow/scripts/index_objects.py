from lvqflow.runtime.job import run
from lvqflow.studies.lifelong.index import index_objects

if __name__ == "__main__":
    run(snakemake, index_objects)
