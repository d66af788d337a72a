from lvqflow.pipeline.job import run
from lvqflow.report.page import write_page

if __name__ == "__main__":
    run(snakemake, write_page)
