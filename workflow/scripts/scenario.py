from lvqflow.runtime.job import run
from lvqflow.studies.theory.scenario import run_scenario

if __name__ == "__main__":
    run(snakemake, run_scenario)
