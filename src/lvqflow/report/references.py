"""The works that a report may cite."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Work:
    authors: str  # as BibTeX takes them
    year: int
    title: str
    venue: str
    volume: str = ""
    pages: str = ""
    kind: str = "article"

    @property
    def short(self) -> str:
        names = [author.partition(",")[0].strip("{}") for author in self.authors.split(" and ")]
        return f"{names[0]} et al." if len(names) > 2 else " & ".join(names)

    @property
    def in_full(self) -> str:
        authors = self.authors.replace(" and others", " et al.").replace(" and ", "; ").strip("{}")
        place = ", ".join(part for part in (self.venue, self.volume, self.pages) if part)
        return f"{authors} ({self.year}). {self.title}. {place}."

    def bibtex(self, key: str) -> str:
        venue = {"article": "journal", "inproceedings": "booktitle", "book": "publisher"}.get(self.kind, "howpublished")
        fields = {"author": self.authors, "title": f"{{{self.title}}}", venue: self.venue, "year": str(self.year)}
        fields |= {"volume": self.volume, "pages": self.pages.replace("-", "--")}
        lines = [f"  {name} = {{{value}}}," for name, value in fields.items() if value]
        return "\n".join([f"@{self.kind}{{{key},", *lines, "}"]).replace("ö", r"{\"o}").replace("ä", r"{\"a}")


FIRST_PAPER, SECOND_PAPER = "devries2009", "kirstein2009"
_JMLR, _MATRIX_AUTHORS = "Journal of Machine Learning Research", "Schneider, P. and Biehl, M. and Hammer, B."
_NEURIPS = "Advances in Neural Information Processing Systems"
_CVPR = "IEEE Conference on Computer Vision and Pattern Recognition"
WORKS = {
    FIRST_PAPER: Work(
        "de Vries, G.-J. and Biehl, M.",
        2009,
        "Analysis of Robust Soft Learning Vector Quantization and an application to Facial Expression Recognition",
        "Similarity-based Learning on Structures, Dagstuhl Seminar Proceedings 09081",
        kind="inproceedings",
    ),
    SECOND_PAPER: Work(
        "Kirstein, S. and Wersing, H. and Gross, H.-M. and Körner, E.",
        2009,
        "A Vector Quantization Approach for Life-Long Learning of Categories",
        "Advances in Neuro-Information Processing (ICONIP 2008)",
        kind="inproceedings",
    ),
    "biehl2007": Work(
        "Biehl, M. and Ghosh, A. and Hammer, B.",
        2007,
        "Dynamics and generalization ability of LVQ algorithms",
        _JMLR,
        "8",
        "323-360",
    ),
    "dalal2005": Work(
        "Dalal, N. and Triggs, B.",
        2005,
        "Histograms of oriented gradients for human detection",
        _CVPR,
        pages="886-893",
        kind="inproceedings",
    ),
    "goodfellow2013": Work(
        "Goodfellow, I. J. and Erhan, D. and Carrier, P. L. and Courville, A. and others",
        2013,
        "Challenges in representation learning: A report on three machine learning contests",
        "arXiv:1307.0414",
        kind="misc",
    ),
    "hammer2002": Work(
        "Hammer, B. and Villmann, T.",
        2002,
        "Generalized relevance learning vector quantization",
        "Neural Networks",
        "15",
        "1059-1068",
    ),
    "hasler2007": Work(
        "Hasler, S. and Wersing, H. and Körner, E.",
        2007,
        "A comparison of features in parts-based object recognition hierarchies",
        "International Conference on Artificial Neural Networks",
        pages="210-219",
        kind="inproceedings",
    ),
    "king2009": Work("King, D. E.", 2009, "Dlib-ml: A machine learning toolkit", _JMLR, "10", "1755-1758"),
    "kohonen1990": Work(
        "Kohonen, T.",
        1990,
        "Improved versions of learning vector quantization",
        "International Joint Conference on Neural Networks",
        "1",
        "545-550",
        kind="inproceedings",
    ),
    "lvqflow": Work("{lvqflow developers}", 2026, "lvqflow: prototype-based image learning", "Software", kind="misc"),
    "moelder2021": Work(
        "Mölder, F. and Jablonski, K. P. and Letcher, B. and others",
        2021,
        "Sustainable data analysis with Snakemake",
        "F1000Research",
        "10",
        "33",
    ),
    "ojala2002": Work(
        "Ojala, T. and Pietikäinen, M. and Mäenpää, T.",
        2002,
        "Multiresolution gray-scale and rotation invariant texture classification with local binary patterns",
        "IEEE Transactions on Pattern Analysis and Machine Intelligence",
        "24",
        "971-987",
    ),
    "ojala2010": Work(
        "Ojala, M. and Garriga, G. C.",
        2010,
        "Permutation tests for studying classifier performance",
        _JMLR,
        "11",
        "1833-1863",
    ),
    "oquab2024": Work(
        "Oquab, M. and Darcet, T. and Moutakanni, T. and others",
        2024,
        "DINOv2: Learning robust visual features without supervision",
        "Transactions on Machine Learning Research",
    ),
    "pedregosa2011": Work(
        "Pedregosa, F. and Varoquaux, G. and Gramfort, A. and others",
        2011,
        "Scikit-learn: Machine learning in Python",
        _JMLR,
        "12",
        "2825-2830",
    ),
    "chaudhry2018": Work(
        "Chaudhry, A. and Dokania, P. K. and Ajanthan, T. and Torr, P. H. S.",
        2018,
        "Riemannian walk for incremental learning: Understanding forgetting and intransigence",
        "European Conference on Computer Vision",
        kind="inproceedings",
    ),
    "goswami2023": Work(
        "Goswami, D. and Liu, Y. and Twardowski, B. and van de Weijer, J.",
        2023,
        "FeCAM: Exploiting the heterogeneity of class distributions in exemplar-free continual learning",
        _NEURIPS,
        kind="inproceedings",
    ),
    "he2016": Work(
        "He, K. and Zhang, X. and Ren, S. and Sun, J.",
        2016,
        "Deep residual learning for image recognition",
        _CVPR,
        pages="770-778",
        kind="inproceedings",
    ),
    "hayes2020": Work(
        "Hayes, T. L. and Kanan, C.",
        2020,
        "Lifelong machine learning with deep streaming linear discriminant analysis",
        f"{_CVPR} Workshops",
        kind="inproceedings",
    ),
    "lopezpaz2017": Work(
        "Lopez-Paz, D. and Ranzato, M.",
        2017,
        "Gradient episodic memory for continual learning",
        _NEURIPS,
        kind="inproceedings",
    ),
    "mcdonnell2023": Work(
        "McDonnell, M. D. and Gong, D. and Parvaneh, A. and Abbasnejad, E. and van den Hengel, A.",
        2023,
        "RanPAC: Random projections and pre-trained models for continual learning",
        _NEURIPS,
        kind="inproceedings",
    ),
    "rebuffi2017": Work(
        "Rebuffi, S.-A. and Kolesnikov, A. and Sperl, G. and Lampert, C. H.",
        2017,
        "iCaRL: Incremental classifier and representation learning",
        _CVPR,
        pages="2001-2010",
        kind="inproceedings",
    ),
    "sato1995": Work(
        "Sato, A. and Yamada, K.",
        1995,
        "Generalized learning vector quantization",
        _NEURIPS,
        pages="423-429",
        kind="inproceedings",
    ),
    "schneider2009a": Work(
        _MATRIX_AUTHORS,
        2009,
        "Adaptive relevance matrices in learning vector quantization",
        "Neural Computation",
        "21",
        "3532-3561",
    ),
    "schneider2009b": Work(
        _MATRIX_AUTHORS,
        2009,
        "Distance learning in discriminative vector quantization",
        "Neural Computation",
        "21",
        "2942-2969",
    ),
    "seo2003": Work(
        "Seo, S. and Obermayer, K.", 2003, "Soft learning vector quantization", "Neural Computation", "15", "1589-1604"
    ),
    "strickert2013": Work(
        "Strickert, M. and Hammer, B. and Villmann, T. and Biehl, M.",
        2013,
        "Regularization and improved interpretation of linear data mappings and adaptive distance measures",
        "IEEE Symposium on Computational Intelligence and Data Mining",
        pages="10-17",
        kind="inproceedings",
    ),
    "swain1991": Work(
        "Swain, M. J. and Ballard, D. H.",
        1991,
        "Color indexing",
        "International Journal of Computer Vision",
        "7",
        "11-32",
    ),
    "vapnik1998": Work("Vapnik, V.", 1998, "Statistical Learning Theory", "Wiley", kind="book"),
}
