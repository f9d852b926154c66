import type { Bar, BarChart } from "../protocol";

/** Heights as SVG coordinates, which run downwards. */
const y = (height: number) => 1 - Math.min(Math.max(height, 0), 1);

/** One path for each kind of mark: a few hundred elements would slow every brush. */
export function BarMarks({
  chart,
  isDimmed,
}: {
  chart: BarChart;
  isDimmed: (at: number) => boolean;
}) {
  const { bars, zero } = chart;
  const gap = Math.min(0.08, bars.length / 80);
  const path = (mark: (bar: Bar, at: number) => string | false) =>
    bars.map((bar, at) => mark(bar, at) || "").join("");
  const block = (at: number, height: number | null, inset: number) =>
    height !== null && `M${at + inset} ${y(zero)}V${y(height)}H${at + 1 - inset}V${y(zero)}Z`;
  const value = (bar: Bar, at: number) =>
    block(at, bar.value, bar.population === null ? gap : 0.22);
  const expected = (bar: Bar, at: number) =>
    bar.expected !== null && `M${at + gap} ${y(bar.expected)}H${at + 1 - gap}`;
  const interval = ({ low, high }: Bar, at: number) =>
    low !== null && high !== null && `M${at + 0.5} ${y(low)}V${y(high)}`;
  const other = (bar: Bar, at: number) => bar.other !== null && `M${at + 0.5} ${y(bar.other)}h0`;
  const count = (bar: Bar, at: number) =>
    !!bar.count && `M${at + 0.5 - (0.5 - gap) * bar.count} 1h${(1 - 2 * gap) * bar.count}`;
  const box = `0 0 ${bars.length} 1`;

  return (
    <>
      <svg class="ee-marks" viewBox={box} preserveAspectRatio="none" aria-hidden="true">
        <path class="ee-population" d={path((bar, at) => block(at, bar.population, gap))} />
        <path class="ee-dimmed" d={path((bar, at) => isDimmed(at) && value(bar, at))} />
        <path
          class="ee-value"
          d={path(
            (bar, at) => !isDimmed(at) && !bar.stands_out && bar.part === null && value(bar, at),
          )}
        />
        <path
          class="ee-stands-out"
          d={path(
            (bar, at) => !isDimmed(at) && bar.stands_out && bar.part === null && value(bar, at),
          )}
        />
        <path
          class="ee-alarms"
          d={path((bar, at) => !isDimmed(at) && bar.part !== null && value(bar, at))}
        />
        <path
          class="ee-missed"
          d={path((bar, at) => !isDimmed(at) && value({ ...bar, value: bar.part }, at))}
        />
        <path class="ee-zero" d={`M0 ${y(zero)}H${bars.length}`} />
        <path class="ee-interval" d={path(interval)} />
        <path class="ee-expected" d={path(expected)} />
        <path class="ee-other-halo" d={path(other)} />
        <path class="ee-other" d={path(other)} />
      </svg>
      <svg class="ee-marks ee-counts" viewBox={box} preserveAspectRatio="none" aria-hidden="true">
        <path d={path(count)} />
      </svg>
    </>
  );
}
