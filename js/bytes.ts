import { unzlibSync } from "fflate";
import type { Bytes } from "./protocol";

/** Hosts deliver buffers as different kinds of view. */
export function asBytes(bytes: Bytes): Uint8Array {
  return ArrayBuffer.isView(bytes)
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new Uint8Array(bytes);
}

const inflated = new WeakMap<Bytes, Uint8Array>();

export function inflate(bytes: Bytes): Uint8Array {
  const result = inflated.get(bytes) ?? unzlibSync(asBytes(bytes));
  inflated.set(bytes, result);
  return result;
}
