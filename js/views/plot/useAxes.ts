import type { Data, Layout } from "plotly.js";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useExplorer } from "../../explorer";
import type { Area } from "./scale";

/** plotly.js lays an invisible rectangle over exactly the plotting area. */
function readArea(host: HTMLElement): Area {
  const rectangle = host.querySelector(".nsewdrag");
  const read = (name: string) => Number(rectangle?.getAttribute(name));
  return { left: read("x"), top: read("y"), width: read("width"), height: read("height") };
}

/** Has plotly.js draw `figure` into `host`, and returns where it put the plotting area. */
export function useAxes(host: RefObject<HTMLDivElement | null>, figure: Record<string, unknown>) {
  const { plotly, track } = useExplorer();
  const [area, setArea] = useState<Area | null>(null);
  const [size, setSize] = useState<[number, number] | null>(null);
  const sized = useRef<() => void>(() => undefined);

  useLayoutEffect(() => {
    const element = host.current as HTMLElement;
    track(new Promise<void>((resolve) => (sized.current = resolve)));
    const observer = new ResizeObserver(() => {
      const { clientWidth: width, clientHeight: height } = element;
      if (width && height)
        setSize((old) => (old?.[0] === width && old[1] === height ? old : [width, height]));
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
      sized.current();
      plotly.then(({ purge }) => purge(element));
    };
  }, [host, plotly, track]);

  // As text: a brush leaves the figure as it was, and plotly.js writes into what it is given.
  const source = JSON.stringify(figure);
  useLayoutEffect(() => {
    const element = host.current;
    if (!size || !element) return;
    const { data, layout }: { data: Data[]; layout: Layout } = JSON.parse(source);
    const font = { family: getComputedStyle(element).fontFamily, size: 11 };
    const draw = async () => {
      const { react } = await plotly;
      if (!element.isConnected) return;
      await react(
        element,
        data,
        { ...layout, font, width: size[0], height: size[1], hovermode: false, dragmode: false },
        { displayModeBar: false },
      );
      const drawn = readArea(element);
      setArea((old) => (JSON.stringify(old) === JSON.stringify(drawn) ? old : drawn));
    };
    track(draw());
    sized.current();
  }, [host, plotly, track, source, size]);

  return area;
}
