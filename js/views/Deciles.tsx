import { useLayoutEffect, useRef } from "preact/hooks";
import { useExplorer } from "../explorer";
import type { ArrangeBars, Deciles as DecilesFrame } from "../protocol";
import { BarChart } from "./BarChart";
import { Icon } from "./Icon";
import { Pager } from "./Pager";
import { Switch } from "./Switch";

export function Deciles({ deciles }: { deciles: DecilesFrame }) {
  const { transport } = useExplorer();
  const arrange = (change: Partial<ArrangeBars>, key?: string) =>
    transport.send(
      { type: "arrange_bars", measure: null, search: null, page: null, ...change },
      { key },
    );

  // The kernel's answer lags behind typing, so it must not overwrite the field in use.
  const search = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (search.current && !search.current.matches(":focus")) search.current.value = deciles.search;
  }, [deciles.search]);

  return (
    <section class="ee-panel" data-view="deciles" aria-label="Error by feature">
      <div class="ee-toolbar">
        <Switch
          label="Bars show"
          chosen={deciles.measure}
          onChoose={(measure) => arrange({ measure })}
          options={deciles.measures}
        />
        <input
          type="search"
          class="ee-search"
          placeholder="Find a column"
          aria-label="Find a column"
          ref={search}
          onInput={(event) => arrange({ search: event.currentTarget.value }, "search")}
          onKeyDown={(event) => event.key === "Escape" && event.stopPropagation()}
        />
        <Pager pager={deciles.pager} of="charts" onPage={(page) => arrange({ page })} />
      </div>
      <div class="ee-deciles">
        {deciles.charts.map((decile) => (
          <BarChart
            key={decile.column}
            title={decile.title}
            chart={decile.chart}
            chosen={decile.chosen}
            onChoose={(first, last, mode, options) =>
              transport.send({ type: "bars", column: decile.column, first, last, mode }, options)
            }
          />
        ))}
        {!deciles.charts.length && (
          <p class="ee-empty">
            {deciles.search ? `No chart for “${deciles.search}”.` : "No column varies."}{" "}
            {deciles.note}
          </p>
        )}
      </div>
      <div class="ee-caption">
        <Key deciles={deciles} />
        {deciles.note && (
          <button type="button" class="ee-note" data-tip={deciles.note}>
            <Icon name="info" /> Notes
          </button>
        )}
      </div>
    </section>
  );
}

function Key({ deciles: { measure, has_intervals, is_split, beside } }: { deciles: DecilesFrame }) {
  if (measure === "rows") return <span>Rows in each decile or level</span>;
  return (
    <>
      {beside && (
        <span>
          <i class="ee-swatch ee-key-other" /> {beside}
        </span>
      )}
      {is_split && (
        <>
          <span>
            <i class="ee-key-block ee-key-missed" /> false neg.
          </span>
          <span>
            <i class="ee-key-block ee-key-alarms" /> false pos.
          </span>
        </>
      )}
      {measure === "loss" && (
        <span data-tip="The loss that these rows' predictions alone lead one to expect.">
          <i class="ee-key-expected" /> expected
        </span>
      )}
      <span
        class="ee-optional"
        hidden={is_split || !!beside}
        data-tip="Where bars differ in size, a longer line beneath means more rows."
      >
        <i class="ee-key-count" /> rows
      </span>
      {has_intervals ? (
        <>
          <span>
            <i class="ee-key-interval" /> 95% interval
          </span>
          <span
            hidden={is_split}
            data-tip="Large enough to matter, and beyond chance among all the bars of all the charts."
          >
            <i class="ee-key-block" /> {measure === "loss" ? "above expected" : "biased"}
          </span>
        </>
      ) : (
        <span data-tip="Choosing rows by their error decides what their mean will be, so an interval would mislead.">
          No intervals: rows chosen by their error
        </span>
      )}
    </>
  );
}
