import type { Backdrop, CardState, Frame } from "../protocol";
import { Controls } from "./Controls";
import { Deciles } from "./Deciles";
import { Grid } from "./Grid";
import { JobProgress } from "./JobProgress";
import { Listing } from "./Listing";
import { PlotPanel } from "./plot/PlotPanel";
import { Tabs } from "./Tabs";
import { Term } from "./Term";

export function Page({ frame, backdrop }: { frame: Frame; backdrop: Backdrop }) {
  const { verdict, cards } = frame;
  return (
    <>
      {frame.topics.length > 0 && (
        <Tabs label="Topics" slot="topic" tabs={frame.topics} chosen={frame.topic} />
      )}
      {verdict && (
        <div class="ee-verdict" data-view="verdict">
          {verdict.badge && (
            <span class={verdict.is_alarm ? "ee-badge ee-tone-alert" : "ee-badge"}>
              {verdict.badge}
            </span>
          )}
          <p>
            {verdict.text} <small>{verdict.advice}</small>
          </p>
          {frame.job ? (
            <JobProgress job={frame.job} />
          ) : (
            <div class="ee-verdict-controls">
              <Controls controls={frame.controls} />
            </div>
          )}
        </div>
      )}
      <div class={`ee-cards ee-cards-${cards.length} ee-page-${frame.page}`}>
        {frame.placeholder && <p class="ee-placeholder">{frame.placeholder}</p>}
        {cards.map((card) => (
          <Card key={card.view} card={card} frame={frame} backdrop={backdrop} />
        ))}
      </div>
    </>
  );
}

function Card({
  card: { kind, view, title, help, controls },
  frame,
  backdrop,
}: {
  card: CardState;
  frame: Frame;
  backdrop: Backdrop;
}) {
  if (kind === "plot") return <PlotPanel view={view} frame={frame} backdrop={backdrop} />;
  if (kind === "deciles") return frame.deciles && <Deciles deciles={frame.deciles} />;
  const [listing, grid] = [frame.listings[view], frame.grids[view]];
  return (
    <section class="ee-panel" aria-label={title}>
      <div class="ee-toolbar">
        <Term help={help}>
          <strong>{title}</strong>
        </Term>
        <span class="ee-aside">{listing?.caption ?? grid?.caption}</span>
      </div>
      {listing && <Listing view={view} listing={listing} />}
      {grid && <Grid view={view} grid={grid} />}
      {controls.length > 0 && (
        <div class="ee-card-controls">
          <Controls controls={controls} />
        </div>
      )}
    </section>
  );
}
