# KDEF's frontal images. Set the path to the folder with AF01, BF01 and the rest.
photographs: false  # the licence restricts showing the images
expression:
  datasets:
    kdef: {layout: kdef, path: data/KDEF}
