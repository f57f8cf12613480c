"""The steps of a query that give a card's points and reasons, as `predict --explain` does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from rulelab.rules.export.query import Query, Step, case
from rulelab.rules.export.sql_cells import SqlCell
from rulelab.rules.facts import AND, Clause, Phrase
from rulelab.rules.predictions import EXPLAINED, explained_names
from rulelab.rules.reasons import LineReasons, Reason, Reasons

_MOST_LINES = 500  # each takes three of PostgreSQL's 1,664 columns


@dataclass(frozen=True)
class SqlReasons:
    """`classes` are the model's, in SQL."""

    reasons: Reasons
    query: Query
    cells: Mapping[str, SqlCell]
    classes: Sequence[str]

    def __post_init__(self) -> None:
        if len(self.reasons.lines) > _MOST_LINES:
            what = f"give reasons from more than {_MOST_LINES} lines"
            raise self.query.dialect.refusal(what, "Name one card's class with --adverse")

    @property
    def names(self) -> dict[str, str]:
        """Of the columns that the query gives, by the steps' names for them."""
        return {
            self._total_name if name == "points" else name: name
            for name in explained_names(self.reasons.model)
        }

    @property
    def _total_name(self) -> str:
        return "amount_total" if self.reasons.are_amounts else "total"

    def words(self) -> dict[str, list[str]]:
        """Columns for the step that sees the cells: what each line has to say of the row."""
        return {
            f"words_{at}": self.query.chosen(
                [(reason.conditions, self._sentence(reason), "") for reason in line.reasons]
            )
            for at, line in enumerate(self.reasons.lines, start=1)
        }

    def steps(self) -> list[Step]:
        """After the prediction. They give the columns of `names`."""
        lines, reasons = self.reasons.lines, EXPLAINED[1:]
        weights = {f"weight_{at}": [self._weight(at, x)] for at, x in enumerate(lines, start=1)}
        comment = "The rank of each line's reason among all that there are, or -1 for none."
        steps = [Step("weights", comment, {self._total_name: [self._total()]} | weights)]
        left, found = [*weights], {}
        for place, reason in enumerate(reasons, start=1):
            name = f"heaviest_{place}"
            heaviest = {name: [self.query.dialect.greatest([*left, "0"])]}
            steps.append(Step(name, f"The weight of reason {place}.", heaviest))
            left = [case([(f"{weight} < {name}", weight)], "0") for weight in weights]
            words = [(weight, f"words_{at}") for at, weight in enumerate(weights, start=1)]
            found[reason] = [case(words, "''", name) if words else "''"]
        return [*steps, Step("reasons", "The words of the heaviest lines.", found)]

    def _total(self) -> str:
        model, totals = self.reasons.model, []
        if len(model.combination.cards) == 1:
            return "points"
        carded = [model.class_index(table.label) for table in model.tables]
        for head, card in self.reasons.cards.items():
            own = f"points_{card + 1}" if card in carded else "0"
            totals.append((f"prediction = {self.classes[head]}", own))
        return case(totals[:-1], totals[-1][1])

    @cached_property
    def _ranks(self) -> dict[tuple[float, int], int]:
        """By a loss and its line's place. Of equal losses, the earlier line's ranks higher."""
        lines = enumerate(self.reasons.lines, start=1)
        losses = {(r.loss, -place) for place, line in lines for r in line.reasons if r.loss > 0}
        return {(loss, -back): rank for rank, (loss, back) in enumerate(sorted(losses), start=1)}

    def _weight(self, place: int, line: LineReasons) -> str:
        """No two lines have the same, save that it is -1 for all that have no say."""
        if line.head is None:
            return case([("policy > 0", str(len(self._ranks)))], "-1")
        number = self.query.dialect.number
        ranks = {number(r.points): str(self._ranks[r.loss, place]) for r in line.reasons if r.loss}
        weight = case([*ranks.items()], "-1", f"line_{line.number}")
        if len(self.reasons.cards) == 1:
            return weight
        return case([(f"prediction = {self.classes[line.head]}", weight)], "-1")

    def _sentence(self, reason: Reason) -> str:
        text = self.query.dialect.text
        if not any(phrase.failed for clause in reason.clauses for phrase in clause):
            said = [phrase for (phrase,) in reason.clauses]
            return self._joined([(AND * bool(at), p) for at, p in enumerate(said)], reason.ending)
        if len(reason.clauses) == 1:
            return f"{self._clause(reason.clauses[0], '')} || {text(reason.ending)}"
        clauses = " || ".join(self._clause(clause, AND) for clause in reason.clauses)
        return f"SUBSTR({clauses}, {len(AND) + 1}) || {text(reason.ending)}"

    def _clause(self, clause: Clause, before: str) -> str:
        said = [
            (f"({self.query.holds([p.failed])}) IS NOT TRUE", self._joined([(before, p)]))
            for p in clause
            if p.failed
        ]
        return case(said, "''")

    def _joined(self, phrases: Sequence[tuple[str, Phrase]], ending: str = "") -> str:
        """Each phrase after its text, in as few pieces as the row's own labels allow."""
        text, parts, waiting = self.query.dialect.text, [], ""
        for before, phrase in phrases:
            waiting += before + phrase.text
            if phrase.column is not None:
                parts += [text(waiting), self.cells[phrase.column].label()]
                waiting = phrase.after
        if waiting + ending or not parts:
            parts.append(text(waiting + ending))
        return " || ".join(parts)
