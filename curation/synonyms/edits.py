"""What a curator can do on a concept's page. Each edit is one judgement, undone as one."""

from collections.abc import Callable, Collection, Sequence
from itertools import pairwise

from django.utils.translation import gettext

from curation import grouping, log
from curation.models import Judgement
from curation.regrouping import load_component
from curation.synonyms.answers import merge_statements
from curation.verdicts import Statement, Verdict
from kg.errors import UserError
from kg.graph import store
from kg.graph.members import Member, prominence
from kg.models import SemanticType
from kg.readers.files import is_text
from kg.text.keys import MAX_TERM_LENGTH, tidy
from termloom.accounts.models import User

Action = Judgement.Action
MAX_SPLIT_PAIRS = 20_000


def _edit(
    user: User,
    action: str,
    concept: int,
    token: str,
    propose: Callable[[int, list[Member]], list[Statement]],
) -> Judgement:
    with log.deciding(user) as version:
        if repeated := Judgement.objects.filter(token=token, author=user).first():
            return repeated
        return log.record(
            version, user, action, propose(version, terms_of(version, concept)), token=token
        )


def terms_of(version: int, concept: int) -> list[Member]:
    members = sorted(store.load_members(version, concepts=[concept]).values(), key=prominence)
    if not members:
        raise UserError(
            gettext("That concept has changed since the page was loaded. Look at it again.")
        )
    return members


def checked_term(text: str) -> str:
    if not 0 < len(tidy(text)) <= MAX_TERM_LENGTH or not is_text(text):
        raise UserError(
            gettext("A term is plain text of 1 to {most} characters.").format(most=MAX_TERM_LENGTH)
        )
    return tidy(text)


def _divide(members: list[Member], chosen: Collection[int]) -> tuple[list[int], list[int]]:
    if not chosen:
        raise UserError(gettext("Tick at least one term first."))
    if not set(chosen) <= {member.term for member in members}:
        raise UserError(gettext("A ticked term has left this concept since the page was loaded."))
    terms = [member.term for member in members]
    return [t for t in terms if t in chosen], [t for t in terms if t not in chosen]


def _sides(members: list[Member], chosen: Collection[int]) -> tuple[list[int], list[int]]:
    """A machine's translation is on neither, and follows its source, unless it is ticked alone."""
    leaving, staying = _divide(members, chosen)
    source = {m.term: m.source for m in members if m.source in (*leaving, *staying)}
    alone = [term for term in leaving if source.get(term) not in leaving]
    return alone, [term for term in staying if term not in source]


def _target(version: int, concept: int, target: int) -> int:
    if target in (0, concept):
        raise UserError(gettext("Search for the other concept and choose it first."))
    return terms_of(version, target)[0].term


def _separation(version: int, leaving: list[int], staying: list[int]) -> list[Statement]:
    if len(leaving) * len(staying) > MAX_SPLIT_PAIRS:
        raise UserError(
            gettext("That split is too large for one step. Split off fewer terms at a time.")
        )
    apart = [Statement(Verdict.DIFFERENT, a, b) for a in leaving for b in staying]
    component = load_component(version, leaving)
    lost = grouping.contradicted(component.members, component.standing, apart)
    kept = [s for s in component.standing if s not in lost]
    partition = grouping.arrange(component.members, kept + apart)
    typed = [s for s in kept if s.verdict == Verdict.TYPES and s.left in (*leaving, *staying)]
    if typed and staying and typed[-1].left in leaving:
        apart.append(Statement(Verdict.TYPES, staying[0], value=typed[-1].value, derived=True))
    # The concept keeps its status, definition, notes and mappings, whichever terms leave.
    anchors = {term for term, _ in grouping.about_concepts(kept) if staying and term in leaving}
    apart += [Statement(Verdict.REANCHOR, staying[0], t, derived=True) for t in sorted(anchors)]
    # Terms that hung together only through the other side must not fall apart as well.
    return apart + [
        Statement(Verdict.SAME, a, b, derived=True)
        for side in (leaving, staying)
        for a, b in pairwise({partition.root[term]: term for term in side}.values())
    ]


def merge(user: User, concept: int, target: int, token: str = "") -> Judgement:
    def propose(version: int, members: list[Member]) -> list[Statement]:
        return merge_statements(version, members[0].term, _target(version, concept, target))

    return _edit(user, Action.MERGE, concept, token, propose)


def split(user: User, concept: int, terms: Collection[int], token: str = "") -> Judgement:
    def propose(version: int, members: list[Member]) -> list[Statement]:
        leaving, staying = _sides(members, terms)
        if not staying:
            raise UserError(
                gettext("Leave at least one term unticked: those stay in this concept.")
            )
        return _separation(version, leaving, staying)

    return _edit(user, Action.SPLIT, concept, token, propose)


def move(
    user: User, concept: int, terms: Collection[int], target: int, token: str = ""
) -> Judgement:
    def propose(version: int, members: list[Member]) -> list[Statement]:
        leaving, staying = _sides(members, terms)
        coded = {member.term for member in members if member.codes}
        arrival = next((term for term in leaving if term in coded), leaving[0])
        joining = merge_statements(version, arrival, _target(version, concept, target), staying)
        return joining + _separation(version, leaving, staying)

    return _edit(user, Action.MOVE, concept, token, propose)


def add_term(user: User, concept: int, text: str, token: str = "") -> Judgement:
    def propose(version: int, members: list[Member]) -> list[Statement]:
        [term] = store.ensure_terms([(checked_term(text), "")])
        known = store.load_members(version, terms=[term]).get(term)
        if known and known.concept:
            if known.concept == concept:
                problem = gettext("'{text}' is already a term of this concept.")
            else:
                problem = gettext(
                    "'{text}' is already a term of another concept; merge or move it."
                )
            raise UserError(problem.format(text=known.text))
        return [Statement(Verdict.SAME, term, members[0].term)]

    return _edit(user, Action.ADD, concept, token, propose)


def reject(user: User, concept: int, terms: Collection[int], token: str = "") -> Judgement:
    def propose(version: int, members: list[Member]) -> list[Statement]:
        return [Statement(Verdict.NOT_A_TERM, term) for term in _divide(members, terms)[0]]

    return _edit(user, Action.REJECT, concept, token, propose)


def prefer(user: User, concept: int, terms: Collection[int], token: str = "") -> Judgement:
    def propose(version: int, members: list[Member]) -> list[Statement]:
        chosen, _ = _divide(members, terms)
        if len(chosen) > 1:
            raise UserError(gettext("Tick one term only."))
        [member] = (each for each in members if each.term in chosen)
        preference = Statement(Verdict.PREFERRED, member.term)
        if member.source not in {each.term for each in members}:
            return [preference]
        # Preferring a machine's translation accepts it.
        return [preference, Statement(Verdict.SAME, member.term, member.source, derived=True)]

    return _edit(user, Action.PREFER, concept, token, propose)


def retyping(members: list[Member], types: Sequence[str]) -> list[Statement]:
    broad = SemanticType.objects.filter(broader=None)
    if not types or not set(types) <= set(broad.values_list("name", flat=True)):
        raise UserError(gettext("Choose at least one of the listed types."))
    return [Statement(Verdict.TYPES, members[0].term, value=list(dict.fromkeys(types)))]


def set_types(user: User, concept: int, types: Sequence[str], token: str = "") -> Judgement:
    def propose(version: int, members: list[Member]) -> list[Statement]:
        return retyping(members, types)

    return _edit(user, Action.RETYPE, concept, token, propose)
