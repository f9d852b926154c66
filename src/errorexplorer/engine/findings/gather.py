"""All the findings, in order."""

from dataclasses import replace

from errorexplorer._utils.results import remember
from errorexplorer.engine.diagnostics.training_rows import is_flattered
from errorexplorer.engine.findings import (
    of_baseline,
    of_classes,
    of_data,
    of_extremes,
    of_features,
    of_model,
    of_segments,
)
from errorexplorer.engine.findings.finding import Finding
from errorexplorer.engine.segments.find import find_segments
from errorexplorer.engine.segments.segment import Segment
from errorexplorer.selection.selection import Selection
from errorexplorer.tasks.recalibration import is_too_sure

_MOST_SEGMENTS = 4


def _failures(within: Selection) -> list[Segment]:
    found = find_segments(within)
    return [segment for segment in found if segment.is_failure][:_MOST_SEGMENTS]


def _hardest(within: Selection) -> list[Finding]:
    hard = [
        segment
        for segment in find_segments(within)
        if segment.confirmed and segment.kind == "expected"
    ]
    return (
        list(map(of_segments.of_segment, hard[:1])) if within.record.task.has_probabilities else []
    )


def _plainest(within: Selection) -> list[Finding]:
    """Faults that need no search, and that come before any segment."""
    return [
        *of_extremes.plain_faults(within),
        *of_classes.misordered_classes(within),
        *of_classes.never_predicted(within),
    ]


def _overall(within: Selection) -> list[Finding]:
    """Of all the rows. Losing to the baseline and the bias behind it are told as one."""
    losing = of_baseline.worse_than_baseline(within)
    fault = of_segments.overall_bias(within)
    if fault and is_too_sure(within.record.errors):
        # With a rare outcome, overconfidence shows as a bias too.
        fault = _calibration(within) or fault
    threshold = of_classes.dear_threshold(within)
    if losing and threshold and not within.record.errors.baseline:
        merged = replace(threshold[0], text=f"{losing[0].text} {threshold[0].text}")
        return [merged, *(fault or _calibration(within))]
    if losing and (cause := next(iter(fault or _calibration(within)), None)):
        losing = [replace(losing[0], text=f"{losing[0].text} {cause.text}", advice=cause.advice)]
    return [
        *(losing or fault),
        *of_segments.overall_coverage(within),
        *threshold,
    ]


def _calibration(within: Selection) -> list[Finding]:
    return of_classes.doubtful_labels(within) or of_classes.miscalibration(within)


def _of_mistakes(within: Selection) -> list[Finding]:
    """One miscalibration is one finding, however it shows."""
    is_told = of_baseline.worse_than_baseline(within) or of_segments.overall_bias(within)
    return [*of_classes.blind_spots(within), *([] if is_told else _calibration(within))]


@remember()
def leading_findings(within: Selection) -> list[Finding]:
    """In the order of all the findings, those that need little but the segment search."""
    if is_flattered(within.record):
        return [of_model.flattery(within.record)]
    found = [
        *map(of_segments.of_segment, _failures(within)),
        *of_baseline.rows_lost_to_baseline(within),
    ]
    return [
        *_plainest(within),
        *_overall(within),
        *(found or [*_of_mistakes(within), of_segments.of_no_segment(within)]),
        *_hardest(within),
    ]


@remember()
def find_findings(within: Selection) -> list[Finding]:
    """Most important first."""
    rows = within.rows
    if not rows.weight:
        return [Finding("No rows are selected.", "Widen the selection.")]
    if rows.on_outcome:
        reason = "These rows were chosen by their error, so no finding within them would be honest."
        return [Finding(reason, "Read the contrast, or select by features or by the prediction.")]
    if is_flattered(within.record):
        return [
            of_model.flattery(within.record),
            *of_data.total_row(within),
            *of_data.untidy_columns(within.record),
            *of_data.outcome_columns(within.record),
        ]
    failures = _failures(within)
    findings = [
        *of_classes.unseen_labels(within),
        *of_data.total_row(within),
        *_plainest(within),
        *of_model.caveats(within),
        *_overall(within),
        *map(of_segments.of_segment, failures),
        *of_baseline.rows_lost_to_baseline(within),
        *of_extremes.worst_levels(within, failures),
        *_of_mistakes(within),
        *of_data.untidy_columns(within.record),
        *of_features.suspect_values(within),
        *of_features.drivers_of(within, failures),
        *of_model.failed_checks(within),
        *of_segments.unclear_bias(within),
        *of_model.unidentified_terms(within.record),
    ]
    if not (failures or of_baseline.rows_lost_to_baseline(within)):
        findings.append(of_segments.of_no_segment(within))
    return [
        *findings,
        *_hardest(within),
        *of_features.growth(within),
        *of_data.outcome_columns(within.record),
    ]
