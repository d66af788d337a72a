# conda env create --file environment.yml, in a clone. Snakemake and the other libraries come with lvqflow, from PyPI.
name: lvqflow
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pip
  - pip:
      - .[hpc]
