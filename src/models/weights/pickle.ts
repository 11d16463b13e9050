/** Reads the data in a Python pickle. Nothing that it names is imported or called. */
import { range } from "../../collections.js";

/** What a pickle's names and references stand for. Each throws for what it does not know. */
export interface Meanings {
  /** The value of a global such as `collections.OrderedDict`. Only functions that come from here can be applied. */
  global(name: string): unknown;
  persistent(id: unknown): unknown;
}

/** Returns the value that starts at `start`, and where it ends. Dicts become maps, and tuples arrays. */
export function unpickle(bytes: Buffer, start: number, meanings: Meanings): [value: unknown, end: number] {
  let at = start;
  let stack: unknown[] = [];
  const outer: unknown[][] = [];
  const memo = new Map<number, unknown>();

  function take(count: number): Buffer {
    if (at + count > bytes.length) throw new RangeError("the pickle is cut off");
    at += count;
    return bytes.subarray(at - count, at);
  }
  const unsigned = (count: number): number => take(count).readUIntLE(0, count);
  const line = (): string =>
    take(bytes.indexOf(10, at) + 1 - at || Infinity)
      .toString()
      .trimEnd();
  const push = (value: unknown): void => void stack.push(value);
  const pop = (count: number): unknown[] => stack.splice(stack.length - count);
  function marked(): unknown[] {
    const items = stack;
    stack = outer.pop()!;
    return items;
  }
  function append(items: unknown[]): void {
    for (const item of items) (stack.at(-1) as unknown[]).push(item);
  }
  function assign(items: unknown[]): void {
    for (const pair of range(items.length / 2))
      (stack.at(-1) as Map<unknown, unknown>).set(items[2 * pair], items[2 * pair + 1]);
  }
  function integer(): void {
    const digits = Buffer.from(take(unsigned(1))).reverse();
    push(Number(BigInt.asIntN(8 * digits.length, BigInt(`0x0${digits.toString("hex")}`))));
  }

  /** By their letters and numbers in Python's `pickletools`. */
  const operations: Record<string, () => unknown> = {
    "\x80": () => take(1),
    "\x95": () => take(8),
    "(": () => {
      outer.push(stack);
      stack = [];
    },
    N: () => push(null),
    "\x88": () => push(true),
    "\x89": () => push(false),
    K: () => push(unsigned(1)),
    M: () => push(unsigned(2)),
    J: () => push(take(4).readInt32LE()),
    "\x8a": integer,
    G: () => push(take(8).readDoubleBE()),
    U: () => push(take(unsigned(1)).toString()),
    "\x8c": () => push(take(unsigned(1)).toString()),
    T: () => push(take(unsigned(4)).toString()),
    X: () => push(take(unsigned(4)).toString()),
    ")": () => push([]),
    "]": () => push([]),
    "}": () => push(new Map()),
    t: () => push(marked()),
    "\x85": () => push(pop(1)),
    "\x86": () => push(pop(2)),
    "\x87": () => push(pop(3)),
    a: () => append(pop(1)),
    e: () => append(marked()),
    s: () => assign(pop(2)),
    u: () => assign(marked()),
    q: () => memo.set(unsigned(1), stack.at(-1)),
    r: () => memo.set(unsigned(4), stack.at(-1)),
    "\x94": () => memo.set(memo.size, stack.at(-1)),
    h: () => push(memo.get(unsigned(1))),
    j: () => push(memo.get(unsigned(4))),
    c: () => push(meanings.global(`${line()}.${line()}`)),
    "\x93": () => push(meanings.global(pop(2).join("."))),
    Q: () => push(meanings.persistent(stack.pop())),
    R() {
      const [apply, args] = pop(2) as [(...args: unknown[]) => unknown, unknown[]];
      push(apply(...args));
    },
    // An object's attributes, such as a state dict's versions, are no part of its data.
    b: () => stack.pop(),
  };
  for (let code = unsigned(1); code !== ".".charCodeAt(0); code = unsigned(1)) {
    const operation = operations[String.fromCharCode(code)];
    if (!operation) throw new Error(`the pickle has the operation ${code}, which weights do not need`);
    operation();
  }
  return [stack.pop(), at];
}
