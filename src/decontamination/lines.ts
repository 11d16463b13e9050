import { isUtf8 } from "node:buffer";
import { InputError } from "../errors.js";
import { contentOf } from "./bytes.js";
import type { Piece } from "./shards.js";

export interface LineReader {
  /** `line` counts from 1, the piece's first. */
  take(text: string, line: number): void;
  /** Whether it needs the line after the piece's last, or after one that it has had beyond that. */
  wantsMore(): boolean;
}

const NEWLINE = 10;
const LONGEST_LINE_MB = 128;

/** Hands over a piece's lines, and returns how many they are. An `InputError` is said to be about its line. */
export async function readLines({ file, start, end }: Piece, reader: LineReader): Promise<number> {
  const last = file.compression ? Infinity : end;
  /** A piece in mid-file begins with the byte before it, and passes over all up to the first newline. */
  let isSkipping = start > 0;
  let chunkStart = Math.max(0, start - 1);
  let lineStart = chunkStart;
  let line = 0;
  let owned = 0;
  let held: Buffer[] = [];

  function refuse(reason: string): never {
    const where = start === 0 ? `line ${line + 1}` : `the line at byte ${lineStart}`;
    throw new InputError(`The corpus file ${file.path}, ${where}: ${reason}`);
  }
  function take(bytes: Buffer, from: number, to: number): void {
    const text = bytes.toString("utf8", from, to);
    if (text.includes("\ufffd") && !isUtf8(bytes.subarray(from, to)))
      refuse("it is not UTF-8 text, or is cut off; save the file as UTF-8.");
    try {
      reader.take(text, line + 1);
    } catch (error) {
      if (error instanceof InputError) refuse(error.message);
      throw error;
    }
    line++;
    if (lineStart < last) owned = line;
  }
  function takeHeld(): void {
    const whole = Buffer.concat(held);
    held = [];
    take(whole, 0, whole.length);
  }

  for await (const chunk of contentOf(file, chunkStart)) {
    let from = 0;
    for (let to = chunk.indexOf(NEWLINE); to >= 0; to = chunk.indexOf(NEWLINE, from)) {
      if (isSkipping) isSkipping = false;
      else if (held.length === 0) take(chunk, from, to);
      else {
        held.push(chunk.subarray(0, to));
        takeHeld();
      }
      from = to + 1;
      lineStart = chunkStart + from;
      if (lineStart >= last && !(owned > 0 && reader.wantsMore())) return owned;
    }
    chunkStart += chunk.length;
    if (isSkipping && chunkStart >= last) return 0;
    if (isSkipping || from === chunk.length) continue;
    held.push(Buffer.from(chunk.subarray(from)));
    if (chunkStart - lineStart > LONGEST_LINE_MB << 20) refuse(`it is longer than ${LONGEST_LINE_MB} MB; split it.`);
  }
  if (held.length > 0) takeHeld();
  return owned;
}
