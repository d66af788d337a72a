# FER2013 (Carrier & Courville, 2013) with a pretrained network beside LBP and HOG. It needs the extra `deep`.
# Set the path to the folder above train and test, or to fer2013.csv.
photographs: false  # the images are for research use only
expression:
  datasets:
    fer2013: {layout: fer2013, path: data/fer2013, protocol: holdout}
  features:  # these settings were chosen on a fifth of the training images
    - {name: both, join: [best, {preset: dinov2, size: 112, layer: 10}]}
  classifiers:
    - {preset: lmrslvq, reduce: 800, rank: 128}
    - name: logistic
      sklearn: sklearn.linear_model.LogisticRegression
      params: {C: 0.01, max_iter: 1000}  # from scikit-learn 1.10 on, C: 0.01 is called alpha: 100
      scale: true
      reduce: 800
  sweeps: false
