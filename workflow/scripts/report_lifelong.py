from lvqflow.report.lifelong import write_section
from lvqflow.runtime.job import run

if __name__ == "__main__":
    run(snakemake, write_section)
