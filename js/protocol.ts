// Generated from the Python types by js/write_protocol.py.

export type Base64 = string;

export type Span = [number, number];

export type Point = [number, number];

export type Gesture = Brush | Lasso | Zoom | Encode | ChooseBars | ArrangeBars | ArrangeRows | Pick | Remove | Clear | Undo | Open | Complete | AdvanceJob | SortListing | ChooseLine | ChooseCells | Tap | Keep | Forget | SetControl;

export type Question = Hover | AskCode | AskCsv | AskPlotly;

export interface Brush {
  type: "brush";
  view: string;
  x: [number, number];
  y: [number, number];
}

export interface Lasso {
  type: "lasso";
  view: string;
  points: Array<[number, number]>;
}

export interface Zoom {
  type: "zoom";
  view: string;
  to: [[number, number], [number, number]] | null;
}

export interface Encode {
  type: "encode";
  view: string;
  channel: "x" | "y" | "colour";
  column: number | null;
}

export interface ChooseBars {
  type: "bars";
  column: number;
  first: number;
  last: number;
  mode: "click" | "drag" | "toggle";
}

export interface ArrangeBars {
  type: "arrange_bars";
  measure: "loss" | "bias" | "coverage" | "skill" | "rows" | null;
  search: string | null;
  page: number | null;
}

export interface ArrangeRows {
  type: "arrange_rows";
  sort: string | null;
  page: number | null;
  column_page: number | null;
}

export interface Pick {
  type: "pick";
  rows: Array<number>;
  leave_out: boolean;
}

export interface Remove {
  type: "remove";
  chip: string;
}

export interface Clear {
  type: "clear";
}

export interface Undo {
  type: "undo";
  again: boolean;
}

export interface Open {
  type: "open";
  slot: "page" | "topic" | "panel";
  key: string;
}

export interface Complete {
  type: "complete";
}

export interface AdvanceJob {
  type: "work";
  goes_on: boolean;
}

export interface SortListing {
  type: "sort";
  view: string;
  key: string;
}

export interface ChooseLine {
  type: "line";
  view: string;
  key: string;
}

export interface ChooseCells {
  type: "cells";
  view: string;
  rows: [number, number];
  columns: [number, number];
}

export interface Tap {
  type: "tap";
  view: string;
  at: [number, number];
  reach: [number, number];
}

export interface Keep {
  type: "keep";
  name: string;
}

export interface Forget {
  type: "forget";
  name: string;
}

export interface SetControl {
  type: "set";
  key: string;
  value: number;
}

export interface Hover {
  type: "hover";
  view: string;
  at: [number, number];
  reach: [number, number];
}

export interface AskCode {
  type: "code";
}

export interface AskCsv {
  type: "csv";
  download: string | null;
}

export interface AskPlotly {
  type: "plotly";
}

export interface Request {
  id: string;
  body: Brush | Lasso | Zoom | Encode | ChooseBars | ArrangeBars | ArrangeRows | Pick | Remove | Clear | Undo | Open | Complete | AdvanceJob | SortListing | ChooseLine | ChooseCells | Tap | Keep | Forget | SetControl | Hover | AskCode | AskCsv | AskPlotly;
  continues: boolean;
}

export interface RowCard {
  at: [number, number];
  title: string;
  details: Array<[string, string]>;
}

export interface CsvPart {
  download: string;
  progress: number;
}

export interface Failure {
  message: string;
  traceback: string;
}

export interface Reply {
  id: string;
  answer: RowCard | CsvPart | string | null;
  failure: Failure | null;
}

export interface Choice {
  column: number;
  title: string;
}

export interface Picker {
  channel: "x" | "y" | "colour";
  chosen: number | null;
  choices: Array<Choice>;
}

export interface Raster {
  width: number;
  height: number;
  shades: number;
  all: Base64;
}

export interface Swatch {
  colour: string;
  label: string;
}

export interface PlotBackdrop {
  title: string;
  help: string | null;
  selects: "areas" | "ranges" | "nothing";
  x: [number, number];
  y: [number, number];
  drawn: [[number, number], [number, number]];
  bulk: [[number, number], [number, number]] | null;
  zoomed: boolean;
  pickers: Array<Picker>;
  points: Base64;
  raster: Raster | null;
  legend: Array<Swatch>;
  point_colours: Base64 | null;
}

export interface Backdrop {
  plots: Record<string, PlotBackdrop>;
}

export interface Answered {
  id: string;
  milliseconds: number;
  revision: number;
}

export interface HeaderMetric {
  name: string;
  help: string;
  all: string;
  selected: string | null;
}

export interface ControlState {
  kind: "slider" | "number" | "switch" | "menu" | "button";
  key: string;
  label: string;
  value: number;
  limits: [number, number, number];
  readout: string;
  options: Array<string>;
  mark: number | null;
  enabled: boolean;
}

export interface Header {
  title: string;
  facts: Array<string>;
  metrics: Array<HeaderMetric>;
  summary: string;
  actions: Array<ControlState>;
  chips: Array<string>;
}

export interface Tab {
  key: string;
  title: string;
  help: string | null;
  alarm: boolean;
}

export interface Verdict {
  badge: string | null;
  is_alarm: boolean;
  text: string;
  advice: string;
}

export interface CardState {
  kind: "plot" | "deciles" | "rows" | "listing" | "grid";
  view: string;
  title: string;
  help: string | null;
  controls: Array<ControlState>;
}

export interface JobState {
  name: string;
  progress: number;
}

export interface Plot {
  figure: Record<string, unknown>;
  description: string;
  caption: string;
  outline: Array<[number, number]> | null;
  is_box: boolean;
  point_states: Base64;
  context: Base64 | null;
  selected: Base64 | null;
  colours: Base64 | null;
}

export interface Pager {
  page: number;
  pages: number;
  label: string;
}

export interface Bar {
  label: string;
  value: number | null;
  population: number | null;
  low: number | null;
  high: number | null;
  expected: number | null;
  other: number | null;
  part: number | null;
  count: number | null;
  stands_out: boolean;
  details: Array<[string, string]>;
}

export interface AxisLabel {
  text: string;
  at: number;
  width: number;
  align: "start" | "middle" | "end";
  is_lower: boolean;
}

export interface BarChart {
  bars: Array<Bar>;
  zero: number;
  top: string;
  foot: string;
  labels: Array<AxisLabel>;
}

export interface Decile {
  column: number;
  title: string;
  chart: BarChart;
  chosen: Array<number> | null;
}

export interface Deciles {
  measure: "loss" | "bias" | "coverage" | "skill" | "rows";
  measures: Array<["loss" | "bias" | "coverage" | "skill" | "rows", string, string]>;
  highlight: string;
  is_split: boolean;
  beside: string | null;
  search: string;
  pager: Pager;
  charts: Array<Decile>;
  has_intervals: boolean;
  note: string | null;
}

export interface Heading {
  key: string;
  title: string;
  help: string | null;
  numeric: boolean;
  sorted: "ascending" | "descending" | null;
}

export interface Row {
  position: number;
  cells: Array<string | null>;
  bar: number | null;
  at: [number, number] | null;
}

export interface Rows {
  headings: Array<Heading>;
  rows: Array<Row>;
  pager: Pager;
  column_pager: Pager;
  note: string | null;
}

export interface Cell {
  text: string;
  note: string | null;
  meter: number | null;
  tone: "accent" | "alert" | "badge" | null;
  help: string | null;
  spark: Array<Array<number>> | null;
}

export interface Line {
  key: string;
  cells: Array<Cell>;
  section: string | null;
  selects: boolean;
  current: boolean;
  removable: boolean;
}

export interface Listing {
  headings: Array<Heading>;
  lines: Array<Line>;
  message: string | null;
  caption: string | null;
}

export interface GridCell {
  text: string;
  note: string;
  value: number;
  heat: number;
  is_error: boolean;
  faint: boolean;
  chosen: boolean;
  details: Array<[string, string]>;
}

export interface Grid {
  down: string;
  across: string;
  rows: Array<string>;
  columns: Array<string>;
  cells: Array<Array<GridCell | null>>;
  pickers: Array<Picker>;
  caption: string;
}

export interface Frame {
  answers: Answered | null;
  selected_rows: number;
  is_partial: boolean;
  header: Header;
  can_undo: boolean;
  can_redo: boolean;
  page: string;
  pages: Array<Tab>;
  topic: string | null;
  topics: Array<Tab>;
  verdict: Verdict | null;
  controls: Array<ControlState>;
  cards: Array<CardState>;
  placeholder: string | null;
  job: JobState | null;
  panel: CardState;
  panels: Array<Tab>;
  plots: Record<string, Plot>;
  deciles: Deciles | null;
  rows: Rows | null;
  listings: Record<string, Listing>;
  grids: Record<string, Grid>;
}

export interface Order {
  first: Array<number>;
  second: Array<number>;
  starts_high: boolean;
}

export interface SavedListing {
  listing: Listing;
  leads_to: Array<number | null>;
  orders: Record<string, Order>;
}

export interface SavedView {
  frame: Frame;
  deciles: Record<string, Array<Deciles>>;
  listings: Record<string, SavedListing>;
  has_row: Array<boolean>;
  row_pagers: Array<Pager>;
}

export interface SavedRows {
  headings: Array<Heading>;
  rows: Array<Row>;
  orders: Record<string, Order>;
  per_page: number;
  note: string;
}

export interface Report {
  backdrop: Backdrop;
  views: Array<SavedView>;
  start: number;
  rows: SavedRows | null;
  cards: Array<RowCard>;
  is_banded: Array<boolean>;
}
