import { useLayoutEffect, useRef } from "preact/hooks";
import { useExplorer } from "../explorer";
import type { ControlState } from "../protocol";
import { useStore } from "../store";
import { Switch } from "./Switch";

export function Controls({ controls }: { controls: ControlState[] }) {
  return (
    <>
      {controls.map((control) => (
        <Control key={control.key} control={control} />
      ))}
    </>
  );
}

function Control({ control }: { control: ControlState }) {
  const { root, transport } = useExplorer();
  const { kind, key, label, value, options, enabled } = control;
  const set = (to: number, passing = false) =>
    transport.send({ type: "set", key, value: to }, { key, passing });

  if (kind === "button") {
    const press = () => {
      // The button may be gone from the next frame, and the focus must stay in the explorer.
      root.focus({ preventScroll: true });
      if (enabled) set(0);
    };
    return (
      <button type="button" class="ee-button" aria-disabled={!enabled} onClick={press}>
        {label}
      </button>
    );
  }
  if (kind === "switch") {
    const titles = options.map((title, at): [string, string] => [String(at), title]);
    return (
      <Switch
        label={label}
        options={titles}
        chosen={String(value)}
        onChoose={(at) => set(Number(at))}
      />
    );
  }
  if (kind === "menu") {
    return (
      <label class="ee-field">
        {label}
        <select value={value} onChange={({ currentTarget }) => set(currentTarget.selectedIndex)}>
          {options.map((title, at) => (
            <option key={at} value={at}>
              {title}
            </option>
          ))}
        </select>
      </label>
    );
  }
  return <NumberInput control={control} set={set} />;
}

function NumberInput({
  control,
  set,
}: {
  control: ControlState;
  set: (to: number, passing?: boolean) => void;
}) {
  const { kind, label, value, limits, readout, mark } = control;
  const [least, greatest, step] = limits;
  const isWaiting = useStore(useExplorer().transport.waiting);
  const input = useRef<HTMLInputElement>(null);
  const isEdited = useRef(false);
  // The kernel's value lags behind the hand, so it is written only once both are at rest.
  useLayoutEffect(() => {
    if (input.current && !isWaiting && !isEdited.current) input.current.value = String(value);
  }, [value, isWaiting]);

  return (
    <label class={`ee-field ee-${kind}`}>
      {label}
      <span>
        <input
          type={kind === "slider" ? "range" : "number"}
          aria-label={label}
          min={least}
          max={greatest}
          step={step || "any"}
          ref={input}
          onInput={({ currentTarget }) => {
            isEdited.current = true;
            if (kind === "slider") set(currentTarget.valueAsNumber, true);
          }}
          onChange={({ currentTarget }) => {
            isEdited.current = false;
            if (currentTarget.value && currentTarget.reportValidity())
              set(currentTarget.valueAsNumber);
          }}
        />
        {mark !== null && <i style={{ "--at": (mark - least) / (greatest - least) }} />}
      </span>
      {readout && <output>{readout}</output>}
    </label>
  );
}
