"""Another model on the same rows."""

from dataclasses import dataclass
from typing import Any

from errorexplorer._utils.results import remember
from errorexplorer.record.record import Record
from errorexplorer.record.related_records import other_record
from errorexplorer.tasks.score_pairs import ScorePair


@dataclass(frozen=True, eq=False)
class OtherModel:
    name: str
    record: Record

    @property
    def in_a_sentence(self) -> str:
        return self.name.replace("The other", "the other")

    def beside(self, ours: Record) -> Record:
        """At the same threshold, where it has probabilities to apply one to."""
        return _beside(ours, self)


def other_model_of(
    record: Record, other: Any, X: Any, y_proba: Any, name: str | None
) -> OtherModel:
    theirs = other_record(record, other, X, y_proba)
    is_distinct = theirs.model and theirs.model_name != record.model_name
    return OtherModel(
        str(name or (theirs.model_name if is_distinct else "The other model")), theirs
    )


@remember()
def _beside(ours: Record, other_model: OtherModel) -> Record:
    return other_model.record.at_threshold_of(ours)


def scores_against(record: Record, other_model: OtherModel) -> ScorePair:
    is_by_labels = record.task.has_probabilities != other_model.record.task.has_probabilities
    return _scores(record if is_by_labels else record.as_scored, other_model)


@remember()
def _scores(record: Record, other_model: OtherModel) -> ScorePair:
    return ScorePair.of_scores(record.errors, other_model.beside(record).errors)


@remember()
def losses_against(record: Record, other_model: OtherModel) -> ScorePair:
    return ScorePair.of_losses(record.errors, other_model.beside(record).errors)
