import type { ComponentChildren } from "preact";

/** Words with a one-line explanation, on hover and on keyboard focus. */
export function Term({ help, children }: { help: string | null; children: ComponentChildren }) {
  if (!help) return <span class="ee-term">{children}</span>;
  return (
    <button type="button" class="ee-term" data-tip={help} aria-description={help}>
      {children}
    </button>
  );
}
