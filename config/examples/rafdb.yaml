# RAF-DB's basic expressions on its own split. Set the path to the folder that holds EmoLabel and Image.
photographs: false  # the licence restricts showing the images
expression:
  datasets:
    rafdb: {layout: rafdb, path: data/RAF-DB/basic, protocol: holdout}
    # To test on FER2013 too, add `test_on: [fer2013]` above, and give its classes RAF-DB's names:
    # fer2013:
    #   layout: fer2013
    #   path: data/fer2013
    #   protocol: holdout
    #   rename: {angry: anger, happy: happiness, sad: sadness}
  features: [best]
  classifiers:
    - {preset: lmrslvq, reduce: 400}
    - rslvq
    - name: logistic
      sklearn: sklearn.linear_model.LogisticRegression
      params: {C: 0.01, max_iter: 1000}  # from scikit-learn 1.10 on, C: 0.01 is called alpha: 100
      scale: true
      reduce: 400
  sweeps: false
