# FER2013 (Carrier & Courville, 2013) on its own split. Set the path to the folder above train and test, or to fer2013.csv.
photographs: false  # the images are for research use only
expression:
  datasets:
    fer2013: {layout: fer2013, path: data/fer2013, protocol: holdout}
  features: [best]
  classifiers:
    - {preset: lmrslvq, reduce: 400}
    - {name: lmrslvq_32, preset: lmrslvq, reduce: 400, rank: 32}  # the rank was chosen on a fifth of the training images
    - rslvq
    - name: logistic
      sklearn: sklearn.linear_model.LogisticRegression
      params: {C: 0.01, max_iter: 1000}  # from scikit-learn 1.10 on, C: 0.01 is called alpha: 100
      scale: true
      reduce: 400
  sweeps: false  # each of their eleven points would be one more fit on all the training images
