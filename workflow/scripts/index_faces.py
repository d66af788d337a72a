from lvqflow.runtime.job import run
from lvqflow.studies.expression.index import index_faces

if __name__ == "__main__":
    run(snakemake, index_faces)
