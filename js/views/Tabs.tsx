import { moveFocus } from "../host/keys";
import type { Tab } from "../protocol";

interface Props {
  label: string;
  tabs: Tab[];
  chosen: string;
  onChoose: (key: string) => void;
}

export function Tabs({ label, tabs, chosen, onChoose }: Props) {
  return (
    <div
      class="ee-tabs"
      role="tablist"
      aria-label={label}
      onKeyDown={(event) =>
        moveFocus(event, [...event.currentTarget.querySelectorAll("button")], "across")?.click()
      }
    >
      {tabs.map(({ key, title }) => (
        <button
          type="button"
          role="tab"
          key={key}
          aria-selected={key === chosen}
          tabIndex={key === chosen ? 0 : -1}
          onClick={() => onChoose(key)}
        >
          {title}
        </button>
      ))}
    </div>
  );
}
