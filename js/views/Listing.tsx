import { Fragment } from "preact";
import { useExplorer } from "../explorer";
import { moveFocus } from "../host/keys";
import type { Cell, Line, Listing as ListingFrame } from "../protocol";
import { IconButton } from "./Icon";
import { SortHeading } from "./SortHeading";

/** A table whose lines select. With no headings, each line is a sentence. */
export function Listing({
  view,
  listing: { headings, lines, message },
}: {
  view: string;
  listing: ListingFrame;
}) {
  const { transport } = useExplorer();
  const firstStop = lines.find((line) => line.current) ?? lines.find((line) => line.selects);
  const choose = (line: Line) =>
    line.selects && transport.send({ type: "line", view, key: line.key });

  return (
    <div
      class={headings.length ? "ee-table ee-listing" : "ee-table ee-listing ee-prose"}
      data-view={view}
    >
      {message && <p class={lines.length ? "ee-message" : "ee-empty"}>{message}</p>}
      {lines.length > 0 && (
        <table>
          {headings.length > 0 && (
            <thead>
              <tr>
                {headings.map((heading) => (
                  <SortHeading
                    key={heading.key}
                    heading={heading}
                    onSort={() => transport.send({ type: "sort", view, key: heading.key })}
                  />
                ))}
              </tr>
            </thead>
          )}
          <tbody
            onKeyDown={(event) =>
              moveFocus(
                event,
                [...event.currentTarget.querySelectorAll<HTMLElement>(".ee-choose")],
                "down",
              )
            }
          >
            {lines.map((line, at) => (
              <Fragment key={`${line.section} ${line.key}`}>
                {line.section && line.section !== lines[at - 1]?.section && (
                  <tr class="ee-section">
                    <th colSpan={headings.length} scope="colgroup">
                      {line.section}
                    </th>
                  </tr>
                )}
                <tr
                  class={
                    line.current ? "ee-ticked ee-selects" : line.selects ? "ee-selects" : undefined
                  }
                  onClick={() => choose(line)}
                >
                  {line.cells.map((cell, column) => (
                    <td key={column} class={headings[column]?.numeric ? "ee-number" : undefined}>
                      {column === 0 && line.selects ? (
                        <button
                          type="button"
                          class="ee-choose"
                          aria-pressed={line.current}
                          tabIndex={line === firstStop ? 0 : -1}
                        >
                          <Content cell={cell} />
                        </button>
                      ) : (
                        <Content cell={cell} />
                      )}
                      {column === 0 && line.removable && (
                        <IconButton
                          icon="close"
                          label={`Forget ${line.key}`}
                          onClick={() => transport.send({ type: "forget", name: line.key })}
                        />
                      )}
                    </td>
                  ))}
                </tr>
              </Fragment>
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}

function Content({ cell: { text, note, meter, tone, help, spark } }: { cell: Cell }) {
  const isBadge = tone === "alert" || tone === "badge";
  return (
    <>
      <span class={isBadge ? `ee-badge ee-tone-${tone}` : undefined} data-tip={help ?? undefined}>
        {text}
      </span>
      {spark && (
        <svg
          class="ee-spark"
          viewBox={`0 0 ${spark[0]?.length} 1`}
          preserveAspectRatio="none"
          aria-hidden="true"
        >
          {spark.map((heights, side) => (
            <path
              key={side}
              d={heights.map((height, at) => `M${at + 0.42 * side} 1v${-height}h.42V1`).join("")}
            />
          ))}
        </svg>
      )}
      {note && <small> {note}</small>}
      {meter !== null && <i class={`ee-meter ee-tone-${tone}`} style={{ "--share": meter }} />}
    </>
  );
}
