from lvqflow.runtime.job import run
from lvqflow.studies.expression.classify import fit_final

if __name__ == "__main__":
    run(snakemake, fit_final)
