/// <reference types="node" />
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Frame, Gesture, Request } from "./protocol";
import { Transport } from "./transport";

function connect() {
  const posted: Request[] = [];
  const transport = new Transport((request) => posted.push(request));
  const idOf = (at: number) => (posted[at] as Request).id;
  const paint = (at: number, milliseconds = 100) =>
    transport.receiveFrame({ answers: { id: idOf(at), milliseconds, revision: 0 } } as Frame);
  return { transport, posted, paint, idOf };
}

const brush = (to: number): Gesture => ({ type: "brush", view: "scatter", x: [0, to], y: [0, 1] });
const STEP = { key: "scatter", passing: true };
const hover = (x: number) => ({
  type: "hover" as const,
  view: "scatter",
  at: [x, 0] as [number, number],
  reach: [1, 1] as [number, number],
});

test("a slow kernel gets one step of a drag at a time, and then only the newest", () => {
  const { transport, posted, paint } = connect();
  for (const to of [1, 2, 3]) transport.send(brush(to), STEP);
  assert.equal(posted.length, 1);
  assert.equal(paint(0), "scatter");
  assert.deepEqual(
    posted.map(({ body, continues }) => [body, continues]),
    [
      [brush(1), false],
      [brush(3), true],
    ],
  );
});

test("a quick kernel gets two steps at a time", () => {
  const { transport, posted, paint } = connect();
  transport.send(brush(1), STEP);
  paint(0, 5);
  for (const to of [2, 3, 4]) transport.send(brush(to), STEP);
  assert.deepEqual(
    posted.map(({ body }) => body),
    [1, 2, 3].map(brush),
  );
});

test("a drag that ends on its last step is not sent again, and the next drag is a new one", () => {
  const { transport, posted, paint } = connect();
  transport.send(brush(1), STEP);
  transport.send(brush(1), { key: "scatter" });
  assert.ok(transport.isEnding("scatter"));
  assert.equal(paint(0), null);
  transport.send(brush(2), STEP);
  assert.deepEqual(
    posted.map(({ continues }) => continues),
    [false, false],
  );
});

test("no click is dropped or reordered, and the user waits until the last is answered", () => {
  const { transport, posted, paint } = connect();
  const clicks = ["a", "b", "c"].map((name): Gesture => ({ type: "keep", name }));
  for (const click of clicks) transport.send(click);
  paint(0);
  paint(1);
  assert.deepEqual(
    posted.map(({ body }) => body),
    clicks,
  );
  assert.equal(transport.waiting.value, true);
  paint(2);
  assert.equal(transport.waiting.value, false);
});

test("a newer hover replaces a waiting one, and nobody waits for either", async () => {
  const { transport, posted, idOf } = connect();
  const [first, second] = [1, 2, 3].map((x) => transport.ask(hover(x)));
  assert.equal(transport.waiting.value, false);
  transport.receiveReply({ id: idOf(0), answer: "card", failure: null }, []);
  assert.deepEqual(await first, { answer: "card", buffers: [] });
  assert.equal(await second, null);
  assert.deepEqual(posted[1]?.body, hover(3));
});

test("a failure shows only in the page that asked, until its next gesture", () => {
  const { transport, idOf } = connect();
  const failure = { message: "ValueError", traceback: "" };
  transport.send({ type: "clear" });
  transport.receiveReply({ id: "another page-0", answer: null, failure }, []);
  assert.equal(transport.failure.value, null);
  transport.receiveReply({ id: idOf(0), answer: null, failure }, []);
  assert.equal(transport.failure.value, failure);
  transport.send({ type: "clear" });
  assert.equal(transport.failure.value, null);
});

test("after a lost connection, what was sent is given up and the rest goes on", async () => {
  const { transport, posted } = connect();
  const lost = transport.ask({ type: "code" });
  transport.send(brush(1), STEP);
  transport.abandon();
  assert.equal(await lost, null);
  assert.deepEqual(posted[1]?.body, brush(1));
});
