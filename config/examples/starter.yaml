# Only the studies named here run. As it stands, this runs the expression study on synthetic faces.
# Paths are relative to the folder in which you run lvqflow. `lvqflow check` tests the config and the data.
seed: 0
photographs: true  # false keeps all photographs out of the report, for licensed data

expression:
  datasets:
    demo: {layout: demo}
    # Put your own in its place: a table with the columns path, subject and label.
    # mine: {layout: manifest, path: data/manifest.csv}
    # Other layouts: folders, table, ckplus, jaffe, kdef, fer2013, rafdb. Add `cropped: true` for face crops.
    # Other protocols: `repeats: 3`, `protocol: loso`, `protocol: holdout`, `test_on: [another]`
  features: [lbp, lbp_overlap]  # also hog, best
  classifiers: [rslvq, lvq21, svm]  # also lvq1, lfm, glvq, grlvq, gmlvq
  # An entry can change a preset: {name: soft, preset: rslvq, softness: 0.2}, or {preset: svm, tune: true}
  # Or name any scikit-learn classifier: {name: rbf, sklearn: sklearn.svm.SVC, params: {C: 10}}
  folds: 10

# classification:  # images that are not faces, and tables of your own features
#   datasets:
#     leaves: {layout: folders, path: data/leaves, no_subjects: true}
#     units: {layout: table, path: data/units.csv}

# lifelong:
#   datasets:
#     # views: path, object. labels: object, split, and +1, -1 or 0 for each category.
#     mine: {views: data/views.csv, labels: data/labels.csv}
#   colours: [red, green, blue, yellow, white]  # every other category counts as shape
#   learners: [clvq, clvq_star, slp]  # also clvq_plus, streaming_lda, offline

# theory: {}
