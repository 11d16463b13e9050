import { dirname, relative, sep } from "node:path";
import { InputError } from "../../errors.js";
import { type Adapter, adapterTensors, scaleOf } from "./adapter.js";
import { readTensors, type StoredTensor } from "./tensors.js";

/** What LoRA adds to a layer: `scale` × `up` × `down`. */
export interface LowRank {
  down: StoredTensor;
  up: StoredTensor;
  scale: number;
}

/** A checkpoint's tensors by name, with an adapter's laid over them. */
export class Weights {
  /** The folder that holds all their files. */
  readonly folder: string;
  private readonly unused: Set<string>;

  private constructor(
    private readonly base: Map<string, StoredTensor>,
    /** What the names of the base model's tensors start with, in a checkpoint that has a head too. */
    private readonly prefix: string,
    private readonly added: Map<string, StoredTensor>,
    private readonly adapter: Adapter | undefined,
  ) {
    this.unused = new Set(added.keys());
    const paths = [...new Set([...base.values(), ...added.values()].map(({ path }) => path))];
    let folder = dirname(paths[0] ?? ".");
    while (paths.some((path) => relative(folder, path).startsWith(`..${sep}`))) folder = dirname(folder);
    this.folder = folder;
  }

  static async read(paths: readonly string[], prefix: string, adapter?: Adapter): Promise<Weights> {
    return new Weights(await readTensors(paths), prefix, adapter ? await adapterTensors(adapter) : new Map(), adapter);
  }

  has(name: string): boolean {
    return this.keyIn(this.base, name) !== undefined;
  }

  get(name: string): StoredTensor {
    const tensor = this.takeAdded(name) ?? this.base.get(this.keyIn(this.base, name) ?? "");
    if (tensor) return tensor;
    throw new InputError(`The checkpoint lacks the weight ${name}; use one that is whole and of the right kind.`);
  }

  /** Lets `name` stand for the checkpoint's own `other`, unless there is such a tensor. */
  tie(name: string, other: string): void {
    const key = this.keyIn(this.base, other);
    if (key && !this.has(name)) this.base.set(name, this.base.get(key)!);
  }

  lowRank(layer: string): LowRank | undefined {
    const key = this.keyIn(this.added, `${layer}.lora_A.weight`);
    if (!key || !this.keyIn(this.added, `${layer}.lora_B.weight`)) return undefined;
    const [down, up] = [this.takeAdded(`${layer}.lora_A.weight`)!, this.takeAdded(`${layer}.lora_B.weight`)!];
    return { down, up, scale: scaleOf(this.adapter!, key.replace(".lora_A.weight", ""), down.shape[0]!) };
  }

  /** Once a graph is built: an adapter that is applied in part would give a score of no model. */
  checkAdapted(): void {
    const [name] = this.unused;
    if (name)
      throw new InputError(
        `The adapter's weight ${name} has no place in this model; check pretrained=, or merge the adapter.`,
      );
  }

  private takeAdded(name: string): StoredTensor | undefined {
    const key = this.keyIn(this.added, name) ?? "";
    this.unused.delete(key);
    return this.added.get(key);
  }

  private keyIn(tensors: Map<string, StoredTensor>, name: string): string | undefined {
    return [this.prefix + name, name].find((key) => tensors.has(key));
  }
}
