from lvqflow.report.page import write_page
from lvqflow.runtime.job import run

if __name__ == "__main__":
    run(snakemake, write_page)
