"""Which concepts a queue, an export or a release is limited to."""

from dataclasses import asdict, dataclass
from typing import Any

from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL
from django.utils.translation import gettext as _

from curation.models import Subset
from kg.errors import UserError
from kg.models import ConceptState


def _in_subset(subset: int, state: str) -> str:
    """A member that was merged away is followed through the terms that it had."""
    listed = f"curation_subsetmember x WHERE x.subset_id = {int(subset)} AND x.concept_id"
    return f"""(EXISTS (SELECT 1 FROM {listed} = {state}.concept_id) OR EXISTS (
        SELECT 1 FROM kg_membership own JOIN kg_formerterm f ON f.term_id = own.term_id
        WHERE own.version_id = {state}.version_id AND own.concept_id = {state}.concept_id
        AND EXISTS (SELECT 1 FROM {listed} = f.concept_id)
        AND NOT EXISTS (SELECT 1 FROM kg_conceptstate still
            WHERE still.version_id = {state}.version_id AND still.concept_id = f.concept_id)))"""


@dataclass(frozen=True)
class Scope:
    subset: int | None = None
    approved: bool = False
    seen: bool = False  # mentioned in a document

    def __bool__(self) -> bool:
        return bool(self.subset or self.approved or self.seen)

    def sql(self, state: str) -> str:
        """A condition on the row of kg_conceptstate that goes by this name."""
        conditions = [_in_subset(self.subset, state)] if self.subset else []
        conditions += [f"{state}.status = 'approved'"] * self.approved
        conditions += [f"{state}.mention_count > 0"] * self.seen
        return " AND ".join(conditions) or "1 = 1"

    def touches(self, version: int, *terms: str) -> str:
        """A condition that one of the terms in these columns is of a concept in it."""
        return f"""EXISTS (SELECT 1 FROM kg_membership m
            JOIN kg_conceptstate s ON s.version_id = m.version_id AND s.concept_id = m.concept_id
            WHERE m.version_id = {int(version)} AND m.term_id IN ({", ".join(terms)})
            AND {self.sql("s")})"""

    def states(self, version: int) -> QuerySet[ConceptState]:
        """Not for use as a subquery, where the table would have another name."""
        condition = RawSQL(self.sql("kg_conceptstate"), [], BooleanField())
        return ConceptState.objects.filter(condition, version=version)

    def described(self) -> str:
        """In words, or '' for the whole graph. It refuses a subset that does not exist."""
        parts = ["approved"] * self.approved + ["seen in the corpus"] * self.seen
        if self.subset:
            if (subset := Subset.objects.filter(pk=self.subset).first()) is None:
                raise UserError(_("There is no such subset. It may have been deleted."))
            parts.insert(0, f"in {subset}")
        return ", ".join(parts)

    def titled(self, title: str) -> str:
        return f"{title} ({self.described()})" if self else title

    def as_argument(self) -> dict[str, Any]:
        return asdict(self)


WHOLE = Scope()
