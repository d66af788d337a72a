# FER2013 (Carrier & Courville, 2013) with a network that is trained together with its prototypes. It needs the extra
# `deep`. Set the path to the folder above train and test, or to fer2013.csv. `lvqflow check` estimates the time.
photographs: false  # the images are for research use only
expression:
  datasets:
    fer2013: {layout: fer2013, path: data/fer2013, protocol: holdout}
  features: [pixels]
  classifiers: [deep_lvq]
