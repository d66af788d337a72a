# Images that are not faces, and tables of your own features. Keep the lines for what you have.
classification:
  datasets:
    # One folder per class, as in leaves/oak/1.jpg. Below folders train and test, add `protocol: holdout`.
    leaves: {layout: folders, path: data/leaves, no_subjects: true}
    # The column label, perhaps subject, split and id, and then the features.
    units: {layout: table, path: data/units.csv}
  features: [colour, hog, {join: [colour, hog]}]  # of the images
  classifiers:
    - rslvq
    - {preset: lmrslvq, reduce: 50}
    - {name: rbf, sklearn: sklearn.svm.SVC, scale: true, tune: {C: [1, 10, 100]}}
