import { useExplorer } from "../explorer";
import type { Frame } from "../protocol";
import { Controls } from "./Controls";
import { ExportMenu } from "./ExportMenu";
import { Icon, IconButton } from "./Icon";
import { JobProgress } from "./JobProgress";
import { Tabs } from "./Tabs";

/** Past this many characters it takes two smaller lines, in the same height. */
const LONG_SUMMARY = 52;
const LONG_BESIDE_A_BUTTON = 32;

export function Header({ frame }: { frame: Frame }) {
  const { header, page, pages } = frame;
  const { root, transport, isLive } = useExplorer();
  const undo = (again: boolean) => () => transport.send({ type: "undo", again });
  return (
    <div class="ee-header">
      <div class="ee-headline">
        <div class="ee-identity">
          <div class="ee-model" title={[header.title, ...header.facts].join(" · ")}>
            <strong>{header.title}</strong>
            {header.facts.map((fact) => (
              <span key={fact}>{fact}</span>
            ))}
          </div>
          <div class="ee-lead">
            <div
              class="ee-summary"
              data-long={
                header.summary.length >
                (header.actions.length ? LONG_BESIDE_A_BUTTON : LONG_SUMMARY)
              }
              aria-live="polite"
              title={header.summary}
            >
              {header.summary}
            </div>
            {frame.job && !frame.verdict ? (
              <JobProgress job={frame.job} />
            ) : (
              <Controls controls={header.actions} />
            )}
          </div>
        </div>
        <div class="ee-metrics">
          {header.metrics.map((metric) => (
            <button
              type="button"
              class="ee-metric"
              key={metric.name}
              data-tip={metric.help}
              aria-description={metric.help}
            >
              <span class="ee-metric-name">{metric.name}</span>
              <span>
                <strong class={metric.selected ? "ee-accent" : undefined}>
                  {metric.selected ?? metric.all}
                </strong>
                {metric.selected && <small> all {metric.all}</small>}
              </span>
            </button>
          ))}
        </div>
      </div>
      <div class="ee-selection">
        {isLive && <Tabs label="Pages" slot="page" tabs={pages} chosen={page} />}
        <ul class="ee-chips" aria-label="Selection">
          {header.chips.map((chip, at) => (
            <li key={at}>
              <span title={chip}>{chip}</span>
              <button
                type="button"
                aria-label={`Remove ${chip}`}
                onClick={() => {
                  root.focus({ preventScroll: true });
                  transport.send({ type: "remove", chip });
                }}
              >
                <Icon name="close" />
              </button>
            </li>
          ))}
          {!header.chips.length && (
            <li class="ee-hint">
              <span>
                {isLive
                  ? "Drag on a plot, or click a bar or a segment, to select rows."
                  : "Click a segment or a finding to see its rows in the charts."}
              </span>
            </li>
          )}
        </ul>
        {isLive && (
          <div class="ee-tools">
            <IconButton icon="undo" label="Undo" disabled={!frame.can_undo} onClick={undo(false)} />
            <IconButton icon="redo" label="Redo" disabled={!frame.can_redo} onClick={undo(true)} />
          </div>
        )}
        <button
          type="button"
          class="ee-button"
          aria-disabled={!header.chips.length}
          onClick={() => transport.send({ type: "clear" })}
        >
          Clear
        </button>
        {isLive && <ExportMenu selection={`${header.summary} ${header.chips}`} />}
      </div>
    </div>
  );
}
