"""Read the columns that name, label and group series."""

import numpy as np

from undula.base.arrays import Array
from undula.io.formats.content import Categories
from undula.io.plan import CellType
from undula.io.spelling.names import folded, listing
from undula.io.table import Column, joint_codes


def series_names(columns: list[Column], rows: Array | slice) -> Array | None:
    """Return some rows' cells in any columns, joined by slashes."""
    parts = [column.categories.at(rows) for column in columns]
    return np.array(["/".join(texts) for texts in zip(*parts, strict=True)]) if parts else None


def spelling_key(text: str) -> str:
    """Return a key that is equal for "Walk", "walk" and "walk.".

    Case is kept in one letter, alone or doubled, where it matters: the genotypes Aa and AA.

    Examples
    --------
    >>> [spelling_key(text) for text in ("OK", "Walk.", "Aa", "F")]
    ['ok', 'walk', 'Aa', 'F']
    """
    return folded(text).rstrip(".") if len(set(folded(text))) > 1 else text


def label_categories(column: Column, notes: list[str]) -> Categories:
    """Merge the spellings of each label or id into its most common one."""
    texts, codes = column.categories
    keys = list(map(spelling_key, texts))
    if len(set(keys)) == len(keys):
        return column.categories
    counts = np.bincount(codes, minlength=len(texts))
    usual = {keys[code]: code for code in np.argsort(-counts, kind="stable")[::-1]}
    rare = [text for code, text in enumerate(texts) if usual[keys[code]] != code]
    notes.append(f"Took {listing(rare)} for other spellings of commoner ones in {column.title!r}.")
    return Categories(texts, np.array([usual[key] for key in keys])[codes])


def unify_ids(keys: list[Column], times: Array, notes: list[str]) -> None:
    """Join ids that differ only in spelling, unless they have rows at the same times."""
    for key in (key for key in keys if key.type is CellType.TEXT):
        written, unified = key.categories, label_categories(key, said := list[str]())
        if said:
            key.categories = unified
            rows = (
                joint_codes(keys, slice(None)).astype(np.int64) * len(times)
                + np.unique(times, return_inverse=True)[1]
            )
            # Rows that differ in their written id alone show that those ids are different series.
            pairs = np.unique(np.column_stack([rows, unified.codes, written.codes]), axis=0)
            is_apart = np.isin(unified.codes, pairs[1:, 1][np.diff(pairs[:, 0]) == 0])
            key.categories = Categories(
                written.texts, np.where(is_apart, written.codes, unified.codes)
            )
            notes += said * bool((key.categories.codes != written.codes).any())
