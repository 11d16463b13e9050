import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { codeOf, InputError, messageOf } from "../errors.js";

export interface Listed {
  /** Absolute, or `s3://bucket/key`. */
  path: string;
  size: number;
  /** It changes whenever the content may have. */
  stamp: string;
}

const READ_BYTES = 1 << 18;

export const changed = (path: string): InputError =>
  new InputError(`The corpus file ${path} has changed since the run began; repeat the run once it is complete.`);

export async function statLocal(path: string): Promise<Listed> {
  // Programs can set the time of the last write, but not that of the last change.
  const { size, mtimeNs, ctimeNs } = await stat(path, { bigint: true });
  return { path, size: Number(size), stamp: `${mtimeNs}/${ctimeNs}` };
}

/** The bytes from `start` up to `end`, of the file as it was listed. */
export async function* readLocal({ path, size, stamp }: Listed, start: number, end: number): AsyncIterable<Buffer> {
  try {
    try {
      yield* createReadStream(path, { start, end: end - 1, highWaterMark: READ_BYTES });
    } finally {
      const now = await statLocal(path);
      // biome-ignore lint/correctness/noUnsafeFinally: this also has to hold when the reader stops early
      if (now.size !== size || now.stamp !== stamp) throw changed(path);
    }
  } catch (error) {
    if (!["ENOENT", "EACCES", "EPERM"].includes(codeOf(error) ?? "")) throw error;
    throw new InputError(
      `The corpus file ${path} cannot be read (${messageOf(error).split(",")[0]}); every scanning worker needs it, in S3 or at this path.`,
    );
  }
}
