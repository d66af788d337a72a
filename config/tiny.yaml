# All three studies on a little synthetic data, for tests and for trying out a cluster.
expression:
  datasets:
    demo: {layout: demo, subjects: 6, images: 42, size: [160, 120]}
  features: [lbp]
  classifiers: [rslvq, svm]
  folds: 2
  sweeps: {softness: [0.01, 0.1], prototypes_per_class: [1, 2]}
lifelong:
  datasets:
    demo: {layout: demo, train_objects: 10, test_objects: 10, views_per_object: 4}
  parts: {detectors: 30, candidates: 200, views_per_object: 2}
  learners: [clvq]
  runs: 2
theory:
  scenarios:
    B: {p_plus: 0.7}
  rules: [lvq21, rslvq_phi]
  alpha: 5
  points: 5
  runs: 10
  softness: [0.5, 2]
  priors: [0.5, 0.7]
