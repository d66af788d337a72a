from lvqflow.pipeline.job import run
from lvqflow.report.expression import write_section

if __name__ == "__main__":
    run(snakemake, write_section)
