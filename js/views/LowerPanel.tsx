import { useExplorer } from "../explorer";
import type { Frame } from "../protocol";
import { ColumnPicker } from "./ColumnPicker";
import { Grid } from "./Grid";
import { Listing } from "./Listing";
import { NumberField } from "./NumberField";
import { Rows } from "./Rows";
import { SegmentTools } from "./SegmentTools";
import { Tabs } from "./Tabs";

export function LowerPanel({ frame }: { frame: Frame }) {
  const { transport } = useExplorer();
  const { panel } = frame;
  const [listing, grid] = [frame.listings[panel], frame.grids[panel]];
  const caption = listing?.caption ?? grid?.caption;
  const hasSelection = frame.header.chips.length > 0;

  return (
    <section class="ee-panel ee-lower">
      <Tabs
        label="Tables"
        tabs={frame.panels}
        chosen={panel}
        onChoose={(key) => transport.send({ type: "open", panel: key })}
      />
      {frame.rows ? (
        <Rows rows={frame.rows} />
      ) : (
        <div class="ee-toolbar ee-panel-tools">
          {caption && (
            <span class="ee-aside" title={caption}>
              {caption}
            </span>
          )}
          {panel === "segments" && (
            <SegmentTools hasSelection={hasSelection} isWithin={frame.is_searched_within} />
          )}
          {panel === "contrast" && !hasSelection && (
            <NumberField
              label="Worst"
              unit="%"
              value={frame.worst_percent}
              min={0.01}
              max={99}
              onChange={(percent) => transport.send({ type: "worst", percent })}
            />
          )}
          {grid?.pickers.map((picker) => (
            <ColumnPicker key={picker.channel} view={panel} picker={picker} of="Heatmap" />
          ))}
        </div>
      )}
      {listing && <Listing key={panel} view={panel} listing={listing} />}
      {grid && <Grid view={panel} grid={grid} />}
      {frame.is_partial && (
        <p class="ee-empty" data-view={panel}>
          <span class="ee-spinner" /> Searching for segments…
        </p>
      )}
    </section>
  );
}
