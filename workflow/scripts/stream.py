from lvqflow.runtime.job import run
from lvqflow.studies.lifelong.stream import stream_objects

if __name__ == "__main__":
    run(snakemake, stream_objects)
