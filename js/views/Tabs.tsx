import { useExplorer } from "../explorer";
import { moveFocus } from "../host/keys";
import type { Open, Tab } from "../protocol";

interface Props {
  label: string;
  tabs: Tab[];
  chosen: string | null;
  slot: Open["slot"];
}

export function Tabs({ label, tabs, chosen, slot }: Props) {
  const { transport } = useExplorer();
  return (
    <div
      class={`ee-tabs ee-${slot}-tabs`}
      role="tablist"
      aria-label={label}
      onKeyDown={(event) =>
        moveFocus(event, [...event.currentTarget.querySelectorAll("button")], "across")?.click()
      }
    >
      {tabs.map(({ key, title, help, alarm }) => (
        <button
          type="button"
          role="tab"
          key={key}
          data-tip={help ?? undefined}
          aria-selected={key === chosen}
          tabIndex={key === chosen ? 0 : -1}
          onClick={() => transport.send({ type: "open", slot, key })}
        >
          {title}
          {alarm && (
            <i class="ee-alarm" role="img" aria-label="has a problem">
              !
            </i>
          )}
        </button>
      ))}
    </div>
  );
}
