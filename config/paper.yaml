# Synthetic data at the sizes of the two papers. Its scores say nothing about theirs.
expression:
  datasets:
    paper_size: {layout: demo, subjects: 95, images: 1214, size: [640, 490]}
lifelong:
  datasets:
    paper_size: {layout: demo, train_objects: 56, test_objects: 56, views_per_object: 300}
  learners: [clvq, clvq_star, slp, clvq_plus, streaming_lda, offline]
theory: {}
