import { open, realpath } from "node:fs/promises";
import { z } from "zod";
import { InputError } from "../../errors.js";
import type { StoredTensor } from "./tensors.js";

const LARGEST_HEADER = 100 << 20;
const entrySchema = z.object({
  dtype: z.string(),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int().nonnegative(), z.int()]),
});

export async function readSafetensors(link: string): Promise<[string, StoredTensor][]> {
  const path = await realpath(link);
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const read = async (position: number, length: number): Promise<Buffer> =>
      (await file.read(Buffer.alloc(length), 0, length, position)).buffer;
    const headerLength = Number((await read(0, 8)).readBigUInt64LE());
    if (headerLength > Math.min(size, LARGEST_HEADER)) throw new RangeError("no header");
    const { __metadata__, ...entries } = JSON.parse((await read(8, headerLength)).toString());
    return Object.entries(entries).map(([name, entry]) => {
      const { dtype, shape, data_offsets } = entrySchema.parse(entry);
      const [start, end] = data_offsets;
      if (8 + headerLength + end > size) throw new RangeError("cut off");
      return [name, { path, dtype, shape, offset: 8 + headerLength + start, length: end - start }];
    });
  } catch (cause) {
    throw new InputError(`${link} is not a whole safetensors file; download or save it again.`, { cause });
  } finally {
    await file.close();
  }
}
