import { useState } from "preact/hooks";
import { useExplorer } from "../explorer";
import { moveFocus } from "../host/keys";
import type { ArrangeRows, Rows as RowsFrame } from "../protocol";
import { Pager } from "./Pager";
import { clipped, SortHeading } from "./SortHeading";

export function Rows({ rows: { headings, rows, pager, column_pager, note } }: { rows: RowsFrame }) {
  const { root, transport, marked, isLive } = useExplorer();
  // Ticks wait here: the table obeys the selection, so selecting the first would hide the second.
  const [ticked, setTicked] = useState<number[]>([]);
  const arrange = (change: Partial<ArrangeRows>) =>
    transport.send({ type: "arrange_rows", sort: null, page: null, column_page: null, ...change });
  const tick = (position: number) =>
    setTicked((before) =>
      before.includes(position)
        ? before.filter((each) => each !== position)
        : [...before, position],
    );
  const finish = (leaveOut?: boolean) => {
    if (leaveOut !== undefined) transport.send({ type: "pick", rows: ticked, leave_out: leaveOut });
    setTicked([]);
    root.focus({ preventScroll: true });
  };

  return (
    <>
      <div class="ee-toolbar ee-panel-tools">
        <div class="ee-actions ee-to-end">
          {ticked.length > 0 && (
            <>
              <button type="button" class="ee-button ee-primary" onClick={() => finish(false)}>
                Select {ticked.length} picked
              </button>
              <button type="button" class="ee-button" onClick={() => finish(true)}>
                Leave out
              </button>
              <button type="button" class="ee-button" onClick={() => finish()}>
                Cancel
              </button>
            </>
          )}
        </div>
        {note && !ticked.length && (
          <span class="ee-aside" title={note}>
            {note}
          </span>
        )}
        {column_pager.pages > 1 && (
          <Pager
            pager={{ ...column_pager, label: `columns ${column_pager.label}` }}
            of="columns"
            onPage={(page) => arrange({ column_page: page })}
          />
        )}
        <Pager pager={pager} of="rows" onPage={(page) => arrange({ page })} />
      </div>
      <div class="ee-table" data-view="rows">
        <table>
          <thead>
            <tr>
              {isLive && <th class="ee-tick" aria-label="Pick" />}
              {headings.map((heading) => (
                <SortHeading
                  key={heading.key}
                  heading={heading}
                  onSort={() => arrange({ sort: heading.key })}
                />
              ))}
            </tr>
          </thead>
          <tbody
            onPointerLeave={() => marked.set(null)}
            onKeyDown={(event) =>
              moveFocus(event, [...event.currentTarget.querySelectorAll("input")], "down")
            }
          >
            {rows.map((row, line) => (
              <tr
                key={line}
                class={ticked.includes(row.position) ? "ee-ticked" : undefined}
                onPointerMove={() => marked.set(row.at)}
                onClick={() =>
                  isLive && getSelection()?.isCollapsed !== false && tick(row.position)
                }
              >
                {isLive && (
                  <td class="ee-tick">
                    <input
                      type="checkbox"
                      aria-label={`Pick row ${row.cells[0]}`}
                      tabIndex={line === 0 ? 0 : -1}
                      checked={ticked.includes(row.position)}
                      onClick={(event) => {
                        event.stopPropagation();
                        tick(row.position);
                      }}
                      onFocus={() => marked.set(row.at)}
                      onBlur={() => marked.set(null)}
                    />
                  </td>
                )}
                {headings.map(({ key, numeric }, at) => (
                  <td
                    key={key}
                    class={numeric ? "ee-number" : undefined}
                    {...clipped(row.cells[at])}
                  >
                    {row.cells[at] ?? <span class="ee-missing">missing</span>}
                    {key === "loss" && row.bar !== null && (
                      <i class="ee-meter" style={{ "--share": row.bar }} />
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        {!rows.length && (
          <p class="ee-empty">
            {isLive
              ? "No row meets every condition. Remove one above, or press Escape to clear them all."
              : "None of the saved rows is in this selection."}
          </p>
        )}
      </div>
    </>
  );
}
