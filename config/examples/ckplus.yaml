# The paper's protocol on CK+. Set the path to the folder that holds cohn-kanade-images, Emotion and Landmarks.
# The paper used the earlier Cohn-Kanade release with its own labels, so the figures cannot match exactly.
photographs: false  # the licence restricts showing the images
expression:
  datasets:
    ckplus: {layout: ckplus, path: data/CK+}
