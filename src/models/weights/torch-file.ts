/** Finds the tensors in a file of `torch.save`: a zip archive or, from before PyTorch 1.6, pickles followed by data. */
import { open, realpath } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import yauzl from "yauzl";
import { z } from "zod";
import { InputError, messageOf } from "../../errors.js";
import { type Meanings, unpickle } from "./pickle.js";
import { elementsIn, type StoredTensor } from "./tensors.js";

const STORAGES: Record<string, [dtype: string, bytes: number]> = {
  Double: ["F64", 8],
  Float: ["F32", 4],
  Half: ["F16", 2],
  BFloat16: ["BF16", 2],
  Long: ["I64", 8],
  Int: ["I32", 4],
  Short: ["I16", 2],
  Char: ["I8", 1],
  Byte: ["U8", 1],
  Bool: ["BOOL", 1],
};
const LARGEST_PICKLE = 32 << 20;

const count = z.int().nonnegative();
const storageSchema = z
  .tuple([z.literal("storage"), z.tuple([z.string(), count]), z.string(), z.string(), count], z.null())
  .transform(([, [dtype, unit], key, , elements]) => ({ dtype, unit, key, bytes: unit * elements }));
type Storage = z.output<typeof storageSchema>;
const viewSchema = z.tuple([z.custom<Storage>(Boolean), count, z.array(count), z.array(count)], z.unknown());

/** Where each storage's bytes lie in the file. */
type Places = Map<string, { offset: number; bytes: number }>;

function meaningsFor(storages: Map<string, Storage>): Meanings {
  return {
    global(name) {
      const storage = STORAGES[/^torch\.(\w+)Storage$/.exec(name)?.[1] ?? ""];
      if (Array.isArray(storage)) return storage;
      if (name === "collections.OrderedDict") return (pairs?: [unknown, unknown][]) => new Map(pairs);
      if (/^torch\._utils\._rebuild_tensor(_v2)?$/.test(name)) return (...view: unknown[]) => view;
      if (name === "torch._utils._rebuild_parameter") return (tensor: unknown) => tensor;
      throw new Error(`it asks to run ${name.slice(0, 80)}, which is never done`);
    },
    persistent(id) {
      const storage = storageSchema.parse(id);
      storages.set(storage.key, storage);
      return storage;
    },
  };
}

async function readArchive(path: string): Promise<[unknown, Places]> {
  const zip = await yauzl.openPromise(path, { autoClose: false });
  try {
    const places: Places = new Map();
    let state: unknown;
    for await (const entry of zip.eachEntry()) {
      const name = entry.fileName.replace(/^[^/]*\//, "");
      if (entry.compressionMethod !== 0) throw new Error("it has been compressed");
      const content = async (): Promise<Buffer> => buffer(await zip.openReadStreamPromise(entry));
      if (name === "data.pkl" && entry.uncompressedSize <= LARGEST_PICKLE)
        [state] = unpickle(await content(), 0, meaningsFor(new Map()));
      if (name === "byteorder" && String(await content()) !== "little") throw new Error("it is big-endian");
      const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      places.set(name.replace(/^data\//, ""), { offset: fileDataStart, bytes: entry.uncompressedSize });
    }
    return [state, places];
  } finally {
    zip.close();
  }
}

/** Its pickles are a magic number, a version, facts of the machine, the tensors and the order of their storages. */
function readSequence(head: Buffer): [unknown, Places] {
  const storages = new Map<string, Storage>();
  const values: unknown[] = [];
  let offset = 0;
  while (values.length < 5) [values[values.length], offset] = unpickle(head, offset, meaningsFor(storages));
  const places: Places = new Map();
  for (const key of values[4] as string[]) {
    const { bytes } = storages.get(key)!;
    // Each begins with its length.
    places.set(key, { offset: offset + 8, bytes });
    offset += 8 + bytes;
  }
  return [values[3], places];
}

function locate(path: string, name: string, view: unknown, places: Places, size: number): StoredTensor {
  const [{ dtype, unit, key }, start, shape, strides] = viewSchema.parse(view);
  const place = places.get(key);
  const length = unit * elementsIn(shape);
  if (!place || unit * start + length > place.bytes || place.offset + place.bytes > size)
    throw new Error(`${name} is cut off`);
  const tensor = { path, dtype, shape, offset: place.offset + unit * start, length };
  if (shape.every((extent, axis) => extent === 1 || strides[axis] === elementsIn(shape.slice(axis + 1)))) return tensor;
  if (shape.length === 2 && strides[0] === 1 && strides[1] === shape[0]) return { ...tensor, isTransposed: true };
  throw new Error(`${name} is not stored in one piece`);
}

export async function readTorchFile(link: string): Promise<[string, StoredTensor][]> {
  const path = await realpath(link);
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const head = async (length: number): Promise<Buffer> =>
      (await file.read(Buffer.alloc(Math.min(size, length)), 0, Math.min(size, length), 0)).buffer;
    const [state, places] =
      String(await head(2)) === "PK" ? await readArchive(path) : readSequence(await head(LARGEST_PICKLE));
    if (!(state instanceof Map)) throw new Error("it holds no state dict");
    return [...state].map(([name, view]) => [String(name), locate(path, name, view, places, size)]);
  } catch (cause) {
    const reason =
      cause instanceof z.ZodError || cause instanceof TypeError ? "it holds more than tensors" : messageOf(cause);
    throw new InputError(
      `${link} is not a whole file of PyTorch weights (${reason}); download it again, or save it as safetensors.`,
      { cause },
    );
  } finally {
    await file.close();
  }
}
