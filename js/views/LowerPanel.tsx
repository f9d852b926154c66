import { useExplorer } from "../explorer";
import type { Frame } from "../protocol";
import { ColumnPicker } from "./ColumnPicker";
import { Controls } from "./Controls";
import { Grid } from "./Grid";
import { KeepSegment } from "./KeepSegment";
import { Listing } from "./Listing";
import { Rows } from "./Rows";
import { Tabs } from "./Tabs";

export function LowerPanel({ frame }: { frame: Frame }) {
  const { isLive } = useExplorer();
  const { view, controls } = frame.panel;
  const [listing, grid] = [frame.listings[view], frame.grids[view]];
  const caption = listing?.caption ?? grid?.caption;

  return (
    <section class="ee-panel ee-lower">
      <Tabs label="Tables" slot="panel" tabs={frame.panels} chosen={view} />
      {frame.rows ? (
        <Rows rows={frame.rows} />
      ) : (
        <div class="ee-toolbar ee-panel-tools">
          {caption && (
            <span class="ee-aside" title={caption}>
              {caption}
            </span>
          )}
          <Controls controls={controls} />
          {isLive && view === "segments" && frame.header.chips.length > 0 && <KeepSegment />}
          {grid?.pickers.map((picker) => (
            <ColumnPicker key={picker.channel} view={view} picker={picker} of="Heatmap" />
          ))}
        </div>
      )}
      {listing && <Listing key={view} view={view} listing={listing} />}
      {grid && <Grid view={view} grid={grid} />}
      {frame.is_partial && (
        <p class="ee-empty" data-view={view}>
          <span class="ee-spinner" /> Searching for segments…
        </p>
      )}
    </section>
  );
}
