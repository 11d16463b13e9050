import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { parse } from "lossless-json";
import { InputError, messageOf } from "../errors.js";
import { decodeText } from "../files.js";
import { isDict, parseNumber } from "../python/values.js";
import type { Doc, Table } from "./table.js";

/** The parser builds a text letter by letter, which V8 keeps as a chain of 32 bytes a letter until it is first read. */
function flatten(_key: string, value: unknown): unknown {
  if (typeof value === "string") Buffer.byteLength(value);
  return value;
}

/** Reads one JSON object from each line that is not blank. */
export async function readJsonl(path: string): Promise<Table> {
  const docs: Doc[] = [];
  let number = 0;
  // Lines are cut as bytes and decoded one by one, so that bad text is reported with its line.
  for await (const bytes of createInterface({ input: createReadStream(path, "latin1"), crlfDelay: Infinity })) {
    number++;
    try {
      const line = decodeText(Buffer.from(bytes, "latin1"));
      if (line.trim() === "") continue;
      const doc = parse(line, flatten, parseNumber);
      if (!isDict(doc)) throw new Error("it is not an object");
      docs.push(doc);
    } catch (error) {
      const fix = error instanceof InputError ? "" : "; write one whole JSON object on each line.";
      const where = `${path}, line ${number}`;
      throw new InputError(`${where}: ${messageOf(error)}${fix}`, { unquoted: `${where}: …` });
    }
  }
  return { docs, floats: [] };
}
