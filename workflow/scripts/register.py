from lvqflow.runtime.job import run
from lvqflow.studies.expression.register import register_faces

if __name__ == "__main__":
    run(snakemake, register_faces)
