"""Objects whose views are rows of numbers, such as a network of the user's has given them."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from lvqflow.core.blocks import whole
from lvqflow.core.bounds import UserPath
from lvqflow.core.errors import listed, refuse
from lvqflow.core.fingerprint import digest
from lvqflow.core.objects import category_name
from lvqflow.core.samples import first_alike
from lvqflow.data.checks import NO_SUBJECTS, copies
from lvqflow.data.columns import Name, Names, Sheet, column_titles
from lvqflow.data.files import OF_FEATURES
from lvqflow.data.header import Arrangement, Wanted
from lvqflow.data.layouts.base import ObjectPreview, ViewLayout, require_planned
from lvqflow.data.layouts.objects import LabelsTable, check_sides, read_labels
from lvqflow.data.layouts.table import FeatureArray, NumberTable
from lvqflow.data.listing import ObjectSet, ViewEntry
from lvqflow.data.roles import Role
from lvqflow.data.table import stream_table
from lvqflow.data.table_listing import TableListing
from lvqflow.data.titles import column_key

_OF_A_VIEW = ("view", "angle", "frame", "pose")


class Embeddings(ViewLayout):
    preset = "embeddings"

    views: Annotated[UserPath, Field(description="a table with a row for each view: its object, and its features")]
    labels: LabelsTable
    features: FeatureArray = None
    sheet: Sheet = None
    columns: Annotated[dict[str, Name], *column_titles("object", "split")] = {}
    ignore: Annotated[Names, Field(description="columns of `views` that are no features")] = []

    def preview(self, seed: int) -> ObjectPreview:
        objects, table, listing = self._listed(seed)
        refuse(objects.problems)
        return _preview(objects, table, listing)

    def read(self, seed: int, planned: str = "") -> tuple[ObjectSet, np.ndarray, list[str] | None]:
        """With the features, and the titles of their columns. It refuses a data set that has problems."""
        objects, table, listing = self._listed(seed)
        refuse(objects.problems)
        features, places = table.feature_table(listing), [view.place for view in objects.views]
        with np.errstate(over="ignore"):
            X = whole(features.X).astype(np.float32)
        unusable = np.flatnonzero(~np.isfinite(X).all(axis=1))
        remedy = "A life-long learner needs every value, within the range of float32. Fill it in, or remove the row."
        refuse([f"{places[row]}: a feature is missing or too large. {remedy}" for row in unusable])
        assert features.rows.digest is not None
        owners = [view.object for view in objects.views]
        problems, notes = copies(features.rows.digest.tolist(), owners, places, "object")
        refuse(problems)
        require_planned(_preview(objects, table, listing).content, planned)
        objects.notes += notes + _value_notes(X, np.array(owners), features.feature_names)
        return objects, X, features.feature_names

    def _listed(self, seed: int) -> tuple[ObjectSet, NumberTable, TableListing]:
        """The views are read as any table of features is, with the object for a label."""
        named = {"object": self.columns["object"]} if "object" in self.columns else {}
        header, _ = stream_table(Path(self.views), Wanted(("object",), (), named), OF_FEATURES, Arrangement(self.sheet))
        table = NumberTable(
            path=self.views,
            features=self.features,
            sheet=self.sheet,
            columns={"label": header.titles["object"]},
            ignore=self.ignore,
            no_subjects=True,
        )
        listing = table.read()
        objects = ObjectSet([ViewEntry(entry.path, "", entry.label, entry.place) for entry in listing.entries])
        unnamed = (view.place for view in objects.views if not view.object)
        refuse([f"{place}: object is empty. Fill it in, or remove the row." for place in unnamed])
        objects.problems += listing.problems
        objects.notes += [note for note in listing.notes if note != NO_SUBJECTS]
        read_labels(Path(self.labels), self.columns, objects, seed)
        self._settle_columns(listing, objects)
        check_sides(objects, self.labels)
        return objects, table, listing

    def _settle_columns(self, listing: TableListing, objects: ObjectSet) -> None:
        labels = [each.title for each in listing.columns if column_key(each.title) == "label" != each.key]
        objects.notes += listed(f"Columns that are not used, as {self.labels} gives the labels", labels)
        if any(column.role is Role.SPLIT for column in listing.columns):
            remedy = "Move the column 'split' to the labels table."
            objects.problems.append(f"{self.views}: objects are split, not views. {remedy}")
        for reason, titles in (("name a category", objects.categories), ("number a view", _OF_A_VIEW)):
            left_out = [column for column in listing.features if category_name(column.title) in titles]
            objects.notes += listed(
                f"Columns that are no features, as they {reason}", [each.title for each in left_out]
            )
            for column in left_out:
                column.leave_out(f"as they {reason}")
        for column in (each for each in listing.features if each.categories):
            objects.problems.append(f"{self.views}: the column {column.title!r} holds text. List it in `ignore`.")
        if not listing.features and not self.features:
            objects.problems.append(f"{self.views} has no features. Add them, or name a .npy file in `features`.")


def _preview(objects: ObjectSet, table: NumberTable, listing: TableListing) -> ObjectPreview:
    found = table.preview_of(listing)
    return ObjectPreview(len(objects.views), digest(objects.content(), found.content), features=len(found.columns))


def _value_notes(X: np.ndarray, owners: np.ndarray, names: list[str] | None) -> list[str]:
    notes, first_views = [], first_alike(owners)
    if names and len(set(first_views)) < len(X):
        of_objects = np.flatnonzero(np.equal(X, X[first_views]).all(axis=0) & (np.ptp(X, axis=0) > 0))
        title = "Warning: features that are the same in all views of an object. List an id among them in `ignore`"
        notes += listed(title, [names[column] for column in of_objects])
    if (negative := np.mean(X < 0)) > 0.1:
        notes.append(f"{negative:.0%} of the values are negative. With `transform: sparse`, a learner takes them as 0.")
    return notes
