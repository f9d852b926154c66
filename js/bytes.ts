import { unzlibSync } from "fflate";
import type { Base64 } from "./protocol";

/** Hosts deliver buffers as different kinds of view. */
export type Buffer = ArrayBufferView | ArrayBuffer;

export function asBytes(buffer: Buffer): Uint8Array {
  return ArrayBuffer.isView(buffer)
    ? new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength)
    : new Uint8Array(buffer);
}

export function areEqual(first: Buffer, second: Buffer) {
  const [ours, theirs] = [asBytes(first), asBytes(second)];
  return ours.length === theirs.length && ours.every((byte, at) => byte === theirs[at]);
}

export function fromBase64(text: Base64) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return bytes;
}

/** `size`, where it is known, saves growing the result. */
export const inflate = (text: Base64, size?: number) =>
  unzlibSync(fromBase64(text), size ? { out: new Uint8Array(size) } : undefined);

/** Undoes `ui/protocol/wire.py`. */
export const fromWire = <T>(buffer: Buffer): T =>
  JSON.parse(new TextDecoder().decode(unzlibSync(asBytes(buffer))));
