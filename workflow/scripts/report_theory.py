from lvqflow.report.theory import write_section
from lvqflow.runtime.job import run

if __name__ == "__main__":
    run(snakemake, write_section)
