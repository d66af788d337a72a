# One folder per class, here as in "CK+48": anger/S010_004_00000017.png
photographs: false
expression:
  datasets:
    ck48:
      layout: folders
      path: data/CK+48
      subject_pattern: '^(S\d+)_'  # a regular expression on the file name; its first group is the subject
      cropped: true  # these are face crops already, so no eyes are sought
