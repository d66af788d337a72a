from lvqflow.runtime.job import run
from lvqflow.studies.expression.demo import write_faces

if __name__ == "__main__":
    run(snakemake, write_faces)
