import { DamagedError } from "../errors.js";
import { sha256 } from "../hash.js";
import type { Store } from "./store.js";

/** The store key of a value of type `T`. Workflows pass these around in place of the values. */
export type Key<T> = string & { readonly holds?: T };

/** A list kept as pages, so that neither its writer nor its reader holds all of it. */
export type Pages<T> = Key<T[]>[];

const PAGE_CHARACTERS = 1 << 20;
/** Marks a number that JSON cannot hold. Text cannot be taken for one: it is the key of a wrapping object. */
const NUMBER = "\0number";
const BIGINT = "\0bigint";

function encode(value: unknown): string {
  return JSON.stringify(value, (_, item) => {
    if (typeof item === "bigint") return { [BIGINT]: String(item) };
    if (Object.is(item, -0)) return { [NUMBER]: "-0" };
    return typeof item === "number" && !Number.isFinite(item) ? { [NUMBER]: String(item) } : item;
  });
}

function decode(text: string): unknown {
  if (!text.includes('{"\\u0000')) return JSON.parse(text);
  return JSON.parse(text, (_, item) => {
    if (item?.[BIGINT] !== undefined) return BigInt(item[BIGINT]);
    return item?.[NUMBER] === undefined ? item : Number(item[NUMBER]);
  });
}

/** Values named by the hash of their content: writing one twice is harmless, and damage shows on reading. */
export class Objects {
  constructor(readonly store: Store) {}

  put<T>(value: T, folder = "objects"): Promise<Key<T>> {
    return this.putText(encode(value), folder);
  }

  async get<T>(key: Key<T>): Promise<T> {
    const value = await this.getIfWhole(key);
    if (value === undefined)
      throw new DamagedError(`The stored object ${this.store.locate(key)} is missing or damaged`);
    return value;
  }

  async getIfWhole<T>(key: Key<T>): Promise<T | undefined> {
    const hash = /^(?:\w+\/)+([\da-f]{64})\.json$/.exec(key)?.[1];
    const text = hash && (await this.store.get(key));
    return text && sha256(text) === hash ? (decode(text) as T) : undefined;
  }

  /** For a value that has to be found by name. The file holds its hash too. */
  putNamed(key: string, value: unknown): Promise<void> {
    const text = encode(value);
    return this.store.put(key, `{"sha256":"${sha256(text)}","value":${text}}`);
  }

  /** Undefined if it is missing or damaged. */
  async getNamed<T>(key: string): Promise<T | undefined> {
    const [, hash, text] = /^\{"sha256":"(\w{64})","value":(.*)\}$/s.exec((await this.store.get(key)) ?? "") ?? [];
    return text && sha256(text) === hash ? (decode(text) as T) : undefined;
  }

  async putRows<T>(rows: Iterable<T> | AsyncIterable<T>): Promise<Key<Pages<T>>> {
    const pages: Pages<T> = [];
    let page: string[] = [];
    let size = 0;
    const flush = async (): Promise<void> => {
      pages.push(await this.putText(`[${page.join(",")}]`, "objects"));
      page = [];
      size = 0;
    };
    for await (const row of rows) {
      page.push(encode(row));
      size += page.at(-1)!.length;
      if (size >= PAGE_CHARACTERS) await flush();
    }
    if (page.length > 0) await flush();
    return this.put(pages);
  }

  async *pages<T>(key: Key<Pages<T>>): AsyncIterable<T[]> {
    for (const page of await this.get(key)) yield await this.get(page);
  }

  /** The rows, read anew by each loop over them. */
  rows<T>(key: Key<Pages<T>>): AsyncIterable<T> {
    const pages = (): AsyncIterable<T[]> => this.pages(key);
    return {
      async *[Symbol.asyncIterator]() {
        for await (const page of pages()) yield* page;
      },
    };
  }

  async allRows<T>(key: Key<Pages<T>>): Promise<T[]> {
    const rows: T[] = [];
    for await (const page of this.pages(key)) for (const row of page) rows.push(row);
    return rows;
  }

  private async putText(text: string, folder: string): Promise<string> {
    const key = `${folder}/${sha256(text)}.json`;
    await this.store.put(key, text);
    return key;
  }
}
