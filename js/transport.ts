import type { Buffer } from "./bytes";
import type { Failure, Frame, Gesture, Question, Reply, Request } from "./protocol";
import { Store } from "./store";

export interface Answer<T> {
  answer: T;
  buffers: Buffer[];
}

interface Job {
  request: Request;
  /** A later job with the same key makes this one pointless. */
  key: string | null;
  /** A step of a drag or a hover: a later one may replace it. */
  passing: boolean;
  /** The user is not waiting for it. */
  quiet?: boolean;
  settle?: (answer: Answer<unknown> | null) => void;
}

/** A second request in flight saves a round trip. */
const MOST_IN_FLIGHT = 2;
/** A slower kernel gets a drag's steps one at a time, or the last would queue behind them. */
const QUICK_MS = 30;

/** Paces requests to the kernel, which loses messages that come in a burst. */
export class Transport {
  /** Whether the user is waiting for the kernel. */
  readonly waiting = new Store(false);
  readonly failure = new Store<Failure | null>(null);
  private queue: Job[] = [];
  private inFlight: Job[] = [];
  private lastGesture: Job | null = null;
  private sent = 0;
  private lastHeard = 0;
  private isQuick = false;
  private readonly client = Math.random().toString(36).slice(2);

  constructor(private readonly post: (request: Request) => void) {}

  send(gesture: Gesture, options: { key?: string; passing?: boolean } = {}) {
    this.failure.set(null);
    // A drag usually ends where its last step did, and the kernel has that already.
    const last = this.lastGesture;
    if (
      last?.passing &&
      !this.queue.length &&
      JSON.stringify(last.request.body) === JSON.stringify(gesture)
    ) {
      last.passing = options.passing ?? false;
      return;
    }
    this.enqueue(gesture, { key: options.key ?? null, passing: options.passing ?? false });
  }

  /** Asks for what the kernel has on screen. `quiet` where that is all but what is shown. */
  askForScreen(quiet: boolean) {
    this.enqueue({ type: "complete" }, { key: "screen", passing: false, quiet });
  }

  /** Null if the question failed, or a newer hover replaced it. */
  ask<T>(question: Question): Promise<Answer<T> | null> {
    const passing = question.type === "hover";
    return new Promise((settle) =>
      this.enqueue(question, {
        key: passing ? "hover" : null,
        passing,
        quiet: passing,
        settle: settle as Job["settle"],
      }),
    );
  }

  /** Returns the key of the drag that this frame is a step of; null if it is no such step. */
  receiveFrame({ answers }: Frame) {
    const isKeyed = this.inFlight.some((job) => job.key && job.request.id === answers?.id);
    if (answers && isKeyed) this.isQuick = answers.milliseconds < QUICK_MS;
    const job = this.finish(answers?.id ?? null);
    return job?.passing ? job.key : null;
  }

  /** Whether the kernel has a drag's last step, whose frame will replace any earlier one. */
  isEnding(drag: string) {
    return this.inFlight.some((job) => job.key === drag && !job.passing);
  }

  receiveReply(reply: Reply, buffers: Buffer[]) {
    if (reply.failure && reply.id.startsWith(this.client)) this.failure.set(reply.failure);
    this.finish(reply.id)?.settle?.(reply.failure ? null : { answer: reply.answer, buffers });
  }

  /** Gives up on what was sent, as after a lost connection, and carries on with the rest. */
  abandon() {
    for (const job of this.inFlight.splice(0)) job.settle?.(null);
    this.advance();
  }

  /** How long the kernel has left a request unanswered. */
  get silenceMs() {
    return this.inFlight.length ? performance.now() - this.lastHeard : 0;
  }

  private enqueue(body: Request["body"], job: Omit<Job, "request">) {
    for (const stale of this.queue.filter((each) => job.key && each.key === job.key)) {
      stale.settle?.(null);
      this.queue.splice(this.queue.indexOf(stale), 1);
    }
    const id = `${this.client}-${this.sent++}`;
    this.queue.push({ ...job, request: { id, body, continues: false } });
    this.advance();
  }

  private finish(id: string | null) {
    const at = this.inFlight.findIndex((job) => job.request.id === id);
    if (at >= 0) this.lastHeard = performance.now();
    const [job] = at < 0 ? [] : this.inFlight.splice(at, 1);
    this.advance();
    return job;
  }

  private advance() {
    const hurry = () =>
      this.queue.some((job) => !job.passing || (this.isQuick && job.key !== "hover"));
    while (this.queue.length && this.inFlight.length < (hurry() ? MOST_IN_FLIGHT : 1)) {
      const job = this.queue.shift() as Job;
      if (!this.inFlight.length) this.lastHeard = performance.now();
      this.inFlight.push(job);
      if (!job.settle) {
        job.request.continues = !!this.lastGesture?.passing && this.lastGesture.key === job.key;
        this.lastGesture = job;
      }
      this.post(job.request);
    }
    const jobs = [...this.inFlight, ...this.queue];
    this.waiting.set(jobs.some((job) => !job.quiet));
  }
}
