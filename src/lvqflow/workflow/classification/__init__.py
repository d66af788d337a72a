"""Classifiers compared on labelled data. The expression study is this one on registered faces, with a paper's claims.

Images go through index, register and extract, and a table of numbers through table. Both then go through split, gram,
classify or transfer, aggregate and section. disturb makes the test images of the robustness study.
"""
