import { useExplorer } from "../explorer";
import type { Picker } from "../protocol";
import { Icon } from "./Icon";

const CHANNELS = {
  y: { before: "", label: "Vertical axis" },
  x: { before: "against", label: "Horizontal axis" },
  colour: { before: "colour", label: "Colour" },
};

export function ColumnPicker({
  view,
  of,
  help,
  picker: { channel, chosen, choices },
}: {
  view: string;
  of?: string;
  help?: string | null;
  picker: Picker;
}) {
  const { transport, isLive } = useExplorer();
  const { before, label } = CHANNELS[channel];
  const title = choices.find(({ column }) => column === chosen)?.title ?? "none";
  if (!isLive)
    return (
      <span class="ee-fixed">
        {before && <span class="ee-before">{before}</span>} {title}
      </span>
    );
  return (
    <>
      {before && <span class="ee-before">{before}</span>}
      <span class="ee-picker" data-tip={help ?? undefined}>
        <span aria-hidden="true">{title}</span>
        <Icon name="open" />
        <select
          aria-label={of ? `${of}: ${label}` : label}
          value={chosen ?? ""}
          onChange={({ currentTarget: { value } }) =>
            transport.send({
              type: "encode",
              view,
              channel,
              column: value === "" ? null : Number(value),
            })
          }
        >
          {channel === "colour" && <option value="">default</option>}
          {choices.map(({ column, title }) => (
            <option key={column} value={column}>
              {title}
            </option>
          ))}
        </select>
      </span>
    </>
  );
}
