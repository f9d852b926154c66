import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  label: string;
  unit?: string;
  value: number;
  min: number;
  max?: number;
  onChange: (value: number) => void;
}

/** Keeps what is being typed: a frame that arrives meanwhile does not overwrite it. */
export function NumberField({ label, unit, value, min, max, onChange }: Props) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (input.current) input.current.value = String(value);
  }, [value]);
  return (
    <label class="ee-field">
      {label}
      <input
        type="number"
        step="any"
        min={min}
        max={max}
        required
        ref={input}
        onChange={({ currentTarget }) =>
          currentTarget.reportValidity() && onChange(currentTarget.valueAsNumber)
        }
      />
      {unit}
    </label>
  );
}
