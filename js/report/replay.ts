// What a reader has chosen in a report, and the saved frame that shows it.
import type {
  Backdrop,
  Frame,
  Heading,
  Hover,
  Listing,
  Order,
  Report,
  Request,
  Rows,
  SavedListing,
  SavedView,
} from "../protocol";
import { zoomedBackdrop, zoomedPlot } from "./zoom";

interface Sort {
  key: string;
  isSecondClick: boolean;
}

export class Replay {
  backdrop: Backdrop;
  private at: number;
  private panel = "segments";
  private bars = { measure: "", page: 0 };
  private rowPage = 0;
  private sorts: Record<string, Sort> = { rows: { key: "loss", isSecondClick: false } };

  constructor(private readonly report: Report) {
    [this.at, this.backdrop] = [report.start, report.backdrop];
  }

  private get view() {
    return this.report.views[this.at] as SavedView;
  }

  apply(gesture: Request["body"]) {
    const { bars } = this;
    if (gesture.type === "clear" || gesture.type === "remove") this.select(0);
    else if (gesture.type === "line") this.choose(gesture.view, gesture.key);
    else if (gesture.type === "open") this.panel = gesture.key;
    else if (gesture.type === "sort") this.sort(gesture.view, gesture.key);
    else if (gesture.type === "zoom") this.backdrop = zoomedBackdrop(this.report.backdrop, gesture);
    else if (gesture.type === "arrange_bars") {
      this.bars = { measure: gesture.measure ?? bars.measure, page: gesture.page ?? bars.page };
    } else if (gesture.type === "arrange_rows") {
      if (gesture.sort) this.sort("rows", gesture.sort);
      this.rowPage = gesture.page ?? 0;
    }
  }

  frame(): Frame {
    const { frame, deciles, listings } = this.view;
    const shown = [this.panel, ...frame.cards.map(({ view }) => view)];
    const tables = Object.entries(listings).filter(([view]) => shown.includes(view));
    const plots = Object.entries(frame.plots).map(([view, plot]) => [
      view,
      zoomedPlot(plot, this.backdrop.plots[view], this.report.is_banded),
    ]);
    return {
      ...frame,
      panel: { ...frame.panel, view: this.panel },
      plots: Object.fromEntries(plots),
      deciles: (deciles[this.bars.measure] ?? Object.values(deciles)[0])?.[this.bars.page] ?? null,
      listings: Object.fromEntries(
        tables.map(([view, saved]) => [view, this.listing(view, saved)]),
      ),
      rows: this.panel === "rows" ? this.rows() : null,
    };
  }

  private select(at: number) {
    [this.at, this.rowPage] = [at, 0];
  }

  private choose(view: string, key: string) {
    const saved = this.view.listings[view];
    const to = saved?.leads_to[saved.listing.lines.findIndex((line) => line.key === key)];
    this.select(to === this.at ? 0 : (to ?? this.at));
  }

  private sort(view: string, key: string) {
    const before = this.sorts[view];
    this.sorts[view] = { key, isSecondClick: before?.key === key && !before.isSecondClick };
  }

  /** The lines' places in the chosen order, and the headings that say so. */
  private arranged(view: string, orders: Record<string, Order>, headings: Heading[]) {
    const sort = this.sorts[view];
    const order = sort && orders[sort.key];
    if (!sort || !order) return { places: null, headings };
    const sorted = order.starts_high === sort.isSecondClick ? "ascending" : "descending";
    return {
      places: sort.isSecondClick ? order.second : order.first,
      headings: headings.map(
        (each): Heading => ({ ...each, sorted: each.key === sort.key ? sorted : null }),
      ),
    };
  }

  private listing(view: string, saved: SavedListing): Listing {
    const { lines } = saved.listing;
    const { places, headings } = this.arranged(view, saved.orders, saved.listing.headings);
    return { ...saved.listing, headings, lines: places?.flatMap((at) => lines[at] ?? []) ?? lines };
  }

  private rows(): Rows | null {
    const [saved, pager] = [this.report.rows, this.view.row_pagers[this.rowPage]];
    if (!saved || !pager) return null;
    const { places, headings } = this.arranged("rows", saved.orders, saved.headings);
    const start = this.rowPage * saved.per_page;
    const shown = (places ?? []).filter((at) => this.view.has_row[at]);
    const rows = shown.slice(start, start + saved.per_page).flatMap((at) => saved.rows[at] ?? []);
    return { headings, rows, pager, column_pager: { ...pager, pages: 1 }, note: saved.note };
  }
}

export function nearestCard({ cards }: Report, { at: [x, y], reach }: Hover) {
  let [nearest, least] = [null as Report["cards"][number] | null, Number.POSITIVE_INFINITY];
  for (const card of cards) {
    const distance = Math.hypot((card.at[0] - x) / reach[0], (card.at[1] - y) / reach[1]);
    if (distance < least) [nearest, least] = [card, distance];
  }
  return least <= Math.SQRT2 ? nearest : null;
}
