import { constants } from "node:fs";
import { access, copyFile, lstat, readFile, rm, rmdir, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { glob } from "tinyglobby";
import { InputError, messageOf } from "../errors.js";
import { ifPresent, writeDurably, writeWhole } from "../files.js";
import type { Content, Entry, Store } from "./store.js";

export class FolderStore implements Store {
  constructor(
    private readonly folder: string,
    private readonly options = { isDurable: false },
  ) {}

  locate(key: string): string {
    return join(this.folder, key);
  }

  put(key: string, content: Content): Promise<void> {
    return (this.options.isDurable ? writeDurably : writeWhole)(this.locate(key), content);
  }

  get(key: string): Promise<string | undefined> {
    return ifPresent(readFile(this.locate(key), "utf8"));
  }

  async download(key: string, path: string): Promise<boolean> {
    return (await ifPresent(copyFile(this.locate(key), path).then(() => true))) ?? false;
  }

  async list(prefix: string): Promise<string[]> {
    // Files that are still being written have names that start with a dot, which the pattern passes over.
    return (await glob("**", { cwd: this.locate(prefix) })).map((path) => `${prefix}/${path}`).sort();
  }

  async inventory(prefix: string): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const path of await glob("**", { cwd: this.locate(prefix), dot: true })) {
      const key = `${prefix}/${path}`;
      const facts = await ifPresent(lstat(this.locate(key)));
      if (facts) entries.push({ key, bytes: facts.size, writtenAt: facts.mtimeMs });
    }
    return entries;
  }

  async remove(key: string): Promise<void> {
    await rm(this.locate(key), { force: true });
    // Its folder goes too, if that is now empty.
    await rmdir(dirname(this.locate(key))).catch(() => undefined);
  }

  async checkWritable(): Promise<void> {
    try {
      let nearest = resolve(this.folder);
      while (!(await ifPresent(stat(nearest)))) nearest = dirname(nearest);
      if (!(await stat(nearest)).isDirectory()) throw new Error(`${nearest} is a file`);
      await access(nearest, constants.W_OK);
    } catch (error) {
      throw new InputError(`Cannot write to ${this.folder} (${messageOf(error)}); choose another folder.`);
    }
  }
}
