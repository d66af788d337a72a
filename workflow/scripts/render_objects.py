from lvqflow.runtime.job import run
from lvqflow.studies.lifelong.demo import write_objects

if __name__ == "__main__":
    run(snakemake, write_objects)
