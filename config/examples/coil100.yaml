# COIL-100 (Nene, Nayar & Murase, 1996). Set views to the official folder of obj1__0.png to obj100__355.png.
photographs: false  # the images are for research use only
lifelong:
  datasets:
    coil100:
      views: data/coil-100
      labels: config/examples/coil100_labels.csv
      note: >-
        The categories and the split are model-labelled, from six views per object.
        No person has checked them, and they are not part of COIL-100.
  learners: [clvq, clvq_star, slp, clvq_plus, streaming_lda, offline]
