# JAFFE. Set the path to the folder with KA.AN1.39.tiff and the rest. Ten subjects give one per fold.
photographs: false  # the licence restricts showing the images
expression:
  datasets:
    jaffe: {layout: jaffe, path: data/jaffe}
