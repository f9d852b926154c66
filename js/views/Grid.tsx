import { useState } from "preact/hooks";
import { useExplorer } from "../explorer";
import type { Grid as GridFrame } from "../protocol";

type Place = [row: number, column: number];
const STEPS: Record<string, Place> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};
const between = (at: number, one: number, other: number) =>
  at >= Math.min(one, other) && at <= Math.max(one, other);

/** Cells that select: by a click, or as a block by a drag. */
export function Grid({ view, grid }: { view: string; grid: GridFrame }) {
  const { transport, tip, isLive } = useExplorer();
  const [drag, setDrag] = useState<[Place, Place] | null>(null);
  const choose = (from: Place, to: Place) =>
    transport.send({ type: "cells", view, rows: [from[0], to[0]], columns: [from[1], to[1]] });
  const describe = (element: HTMLElement, [row, column]: Place) =>
    tip.set({
      anchor: element.getBoundingClientRect(),
      title: `${grid.down}: ${grid.rows[row]}; ${grid.across}: ${grid.columns[column]}`,
      details: grid.cells[row]?.[column]?.details ?? [["Rows", "0"]],
    });
  const onKeyDown = (event: KeyboardEvent, [row, column]: Place) => {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const body = (event.currentTarget as HTMLElement).closest("tbody");
    body?.rows[row + step[0]]?.querySelectorAll("button")[column + step[1]]?.focus();
  };
  const leave = () => {
    tip.set(null);
    setDrag(null);
  };

  return (
    <div class="ee-grid" data-view={view}>
      <table onPointerLeave={leave} style={{ "--columns": grid.columns.length }}>
        <thead>
          {!grid.pickers.length && (
            <tr>
              <td />
              <th colSpan={grid.columns.length}>{grid.across}</th>
            </tr>
          )}
          <tr>
            <td>{!grid.pickers.length && grid.down}</td>
            {grid.columns.map((label, column) => (
              <th key={column} scope="col" title={label}>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {grid.cells.map((cells, row) => (
            <tr key={row}>
              <th scope="row" title={grid.rows[row]}>
                {grid.rows[row]}
              </th>
              {cells.map((cell, column) => {
                const place: Place = [row, column];
                const isDragged =
                  drag &&
                  between(row, drag[0][0], drag[1][0]) &&
                  between(column, drag[0][1], drag[1][1]);
                return (
                  <td key={column}>
                    <button
                      type="button"
                      class={
                        !cell || cell.faint ? "ee-faint" : cell.is_error ? "ee-hot" : "ee-cool"
                      }
                      style={{ "--heat": cell?.heat ?? 0 }}
                      aria-pressed={drag ? !!isDragged : !!cell?.chosen}
                      tabIndex={row + column ? -1 : 0}
                      onPointerDown={(event) =>
                        isLive && event.button === 0 && setDrag([place, place])
                      }
                      onPointerEnter={(event) =>
                        drag ? setDrag([drag[0], place]) : describe(event.currentTarget, place)
                      }
                      onPointerUp={() => {
                        if (drag && String(drag[0]) !== String(place)) choose(drag[0], place);
                        leave();
                      }}
                      onClick={() => choose(place, place)}
                      onFocus={({ currentTarget }) =>
                        currentTarget.matches(":focus-visible") && describe(currentTarget, place)
                      }
                      onBlur={() => tip.set(null)}
                      onKeyDown={(event) => onKeyDown(event, place)}
                    >
                      <span class="ee-unseen">{`${grid.down} ${grid.rows[row]}, ${grid.across} ${grid.columns[column]}: ${cell ? "" : "no rows"}`}</span>
                      {cell?.text} {cell?.note && <small>{cell.note}</small>}
                    </button>
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
