"""Choose the rows that are to be judged: the last few, or those since some time."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np

from undula.base.data.dataset import Dataset
from undula.base.errors import InputError
from undula.base.parameters import check_count


@dataclass(frozen=True)
class Newest:
    """The `last` so many rows, or those `since` a time. It is false if all rows are meant.

    Examples
    --------
    >>> days = np.arange("2024-01-01", "2024-01-11", dtype="datetime64[D]")
    >>> data = Dataset([np.ones((1, 10))], times=[days])
    >>> Newest(last=1).first_row(data), Newest(since="2024-01-08").first_row(data)
    (9, 7)
    """

    last: int | None = None
    since: Any = None

    def __post_init__(self) -> None:
        if self.last is not None and self.since is not None:
            raise InputError("Give --last or --since, not both.")
        if self.last is not None:
            check_count("last", self.last)

    def __bool__(self) -> bool:
        return self.last is not None or self.since is not None

    def first_row(self, data: Dataset) -> int:
        """Return the first row of one series that is to be judged."""
        if self.since is None:
            return max(0, int(data.lengths[0]) - int(self.last)) if self.last else 0
        if not data.times:
            raise InputError(
                "--since needs a time for each row: name it with --time, or use --last."
            )
        is_new = data.times[0] >= self._moment(data)
        return int(is_new.argmax()) if is_new.any() else len(is_new)

    def _moment(self, data: Dataset) -> Any:
        try:
            if not data.is_dated:
                return float(self.since)
            moment = datetime.fromisoformat(str(self.since))
        except (TypeError, ValueError):
            wanted = (
                "a date such as 2024-12-31 or 2024-12-31T18:00" if data.is_dated else "a number"
            )
            raise InputError(
                f"--since is {wanted}, as the times are, not {self.since!r}."
            ) from None
        # Stamps with a zone are kept in UTC, and a time without one is meant in theirs.
        if moment.tzinfo or data.zone:
            moment = moment.replace(tzinfo=moment.tzinfo or data.zone).astimezone(UTC)
        return np.datetime64(moment.replace(tzinfo=None))
