interface Props<T> {
  label: string;
  options: Array<[value: T, title: string, help?: string]>;
  chosen: T;
  onChoose: (value: T) => void;
}

export function Switch<T extends string>({ label, options, chosen, onChoose }: Props<T>) {
  return (
    <fieldset class="ee-switch" aria-label={label}>
      {options.map(([value, title, help]) => (
        <button
          type="button"
          key={value}
          aria-pressed={value === chosen}
          data-tip={help}
          onClick={() => onChoose(value)}
        >
          {title}
        </button>
      ))}
    </fieldset>
  );
}
