# CIFAR-100 (Krizhevsky, 2009) in ten steps of ten classes, on the frozen network of the published figures.
# It needs the extra `timm`. Set the path to the folder above train and test, which hold the class folders.
photographs: false
classification:
  datasets:
    cifar100:
      layout: folders
      path: data/cifar100
      no_subjects: true
      protocol: {preset: incremental, first: 10, step: 10}
      published: {nearest_mean: 83.4, fecam: 85.7, ridge: 87.0, ranpac: 89.0, linear_probe: 87.9}
      note: >-
        The published figures are for all of CIFAR-100, from McDonnell et al. (2023) and Goswami et al. (2023).
        That of RanPAC is without its first-step adaptation.
  features:
    - {name: vit, preset: pretrained, model: timm/vit_base_patch16_224.augreg_in21k, normalise: false}
  classifiers:
    - subspace_lvq
    - nearest_mean
    - streaming_lda
    - fecam
    - {name: ridge, preset: ranpac, random_features: 0}
    - ranpac
    - {name: linear_probe, preset: logistic_regression, C: 0.01}  # refitted on all rows so far
