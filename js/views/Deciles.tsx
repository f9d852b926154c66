import { useLayoutEffect, useRef } from "preact/hooks";
import { useExplorer } from "../explorer";
import type { ArrangeBars, Deciles as DecilesFrame } from "../protocol";
import { BarChart } from "./BarChart";
import { Icon } from "./Icon";
import { Pager } from "./Pager";
import { Switch } from "./Switch";
import { Term } from "./Term";

export function Deciles({ deciles }: { deciles: DecilesFrame }) {
  const { transport, isLive } = useExplorer();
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
        {isLive && (
          <input
            type="search"
            class="ee-search"
            placeholder="Find a column"
            aria-label="Find a column"
            ref={search}
            onInput={(event) => arrange({ search: event.currentTarget.value }, "search")}
            onKeyDown={(event) => event.key === "Escape" && event.stopPropagation()}
          />
        )}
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

function Key({ deciles }: { deciles: DecilesFrame }) {
  const { measure, highlight, has_intervals, is_split, beside } = deciles;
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
          <Term help="False negatives: positive rows that the model calls negative.">
            <i class="ee-key-block ee-key-missed" /> false neg.
          </Term>
          <Term help="False positives: negative rows that the model calls positive.">
            <i class="ee-key-block ee-key-alarms" /> false pos.
          </Term>
        </>
      )}
      {measure === "loss" && (
        <Term help="The loss that these rows' predictions alone lead one to expect.">
          <i class="ee-key-expected" /> expected
        </Term>
      )}
      {!is_split && !beside && (
        <span class="ee-optional">
          <Term help="Where bars differ in size, a longer line beneath means more rows.">
            <i class="ee-key-count" /> rows
          </Term>
        </span>
      )}
      {has_intervals ? (
        <Term help="The range that holds the true mean 95 times in 100.">
          <i class="ee-key-interval" /> 95% interval
        </Term>
      ) : (
        <Term help="Choosing rows by their error decides what their mean will be, so an interval would mislead.">
          No intervals: rows chosen by their error
        </Term>
      )}
      {has_intervals && !is_split && (
        <Term help="Large enough to matter, and beyond chance among all the bars of all the charts.">
          <i class="ee-key-block" /> {highlight}
        </Term>
      )}
    </>
  );
}
