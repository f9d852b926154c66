import { useExplorer } from "../explorer";
import type { Frame } from "../protocol";
import { ExportMenu } from "./ExportMenu";
import { Icon } from "./Icon";
import { Tabs } from "./Tabs";

export function Header({ frame: { header, page, pages } }: { frame: Frame }) {
  const { root, transport } = useExplorer();
  return (
    <header class="ee-header">
      <div class="ee-headline">
        <div class="ee-identity">
          <div class="ee-model">
            <strong>{header.title}</strong>
            {header.facts.map((fact) => (
              <span key={fact}>{fact}</span>
            ))}
          </div>
          <div class="ee-summary" aria-live="polite" title={header.summary}>
            {header.summary}
          </div>
        </div>
        <div class="ee-metrics">
          {header.metrics.map((metric) => (
            <button type="button" class="ee-metric" key={metric.name} data-tip={metric.help}>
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
        <Tabs label="Pages" slot="page" tabs={pages} chosen={page} />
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
              <span>Drag on a plot, or click a bar or a segment, to select rows.</span>
            </li>
          )}
        </ul>
        <button
          type="button"
          class="ee-button"
          aria-disabled={!header.chips.length}
          onClick={() => transport.send({ type: "clear" })}
        >
          Clear
        </button>
        <ExportMenu selection={`${header.summary} ${header.chips}`} />
      </div>
    </header>
  );
}
