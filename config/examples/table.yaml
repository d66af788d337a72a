# One table of measurements, with the evidence for a paper.
classification:
  datasets:
    tumours:
      layout: table
      path: tumours.csv     # for practice: Wisconsin Diagnostic Breast Cancer (Wolberg, Street & Mangasarian)
      no_subjects: true     # each row is another patient; else give the table a column `subject`
      positive: malignant   # the class to find
      specificity: 0.98     # each model gets a threshold for it
  folds: 5
