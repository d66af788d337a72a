from lvqflow.runtime.job import run

if __name__ == "__main__":
    run(snakemake)
