import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { unpickle } from "../../src/models/weights/pickle.js";

const refusing = () => {
  throw new Error("refused");
};
const read = (bytes) => unpickle(bytes, 0, { global: refusing, persistent: refusing });
const plain = (value) =>
  value instanceof Map
    ? Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]))
    : Array.isArray(value)
      ? value.map(plain)
      : value;

test("reads what Python pickles, and fails on each value that is cut off", () => {
  const leaf = fc.oneof(
    fc.maxSafeInteger(),
    fc.nat(70_000),
    fc.string({ unit: "grapheme" }),
    fc.constantFrom(null, true, false, 0.5),
  );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie("tree")),
      fc.dictionary(fc.string(), tie("tree"), { noNullPrototype: true }),
    ),
  }));
  const values = fc.sample(tree, { seed: 3, numRuns: 300 });
  const script =
    "import json, pickle, sys\nfor at, value in enumerate(json.load(sys.stdin)): print(pickle.dumps([value, value], 2 + at % 3).hex())";
  const pickles = execFileSync("python3", ["-c", script], { input: JSON.stringify(values), encoding: "utf8" })
    .trim()
    .split("\n");
  expect(pickles).toHaveLength(values.length);
  for (const [at, hex] of pickles.entries()) {
    const bytes = Buffer.from(hex, "hex");
    const [value, end] = read(bytes);
    expect([plain(value), end]).toEqual([[values[at], values[at]], bytes.length]);
    expect(() => read(bytes.subarray(0, (at * 7) % bytes.length))).toThrow("cut off");
  }
});
