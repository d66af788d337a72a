# This config names no study, so `snakemake` runs the demo of all three, on synthetic data.
# Name a study, and only that study runs. README.md in this folder lists every key.
seed: 0
# expression:
#   datasets:
#     mine: {layout: manifest, path: data/manifest.csv}
#
# lifelong:
#   datasets:
#     mine: {views: data/views.csv, labels: data/labels.csv}
#
# theory: {}
