import { appendFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { range } from "../../src/collections.js";
import { listCorpus } from "../../src/decontamination/corpus.js";
import { indexPhrases } from "../../src/decontamination/phrases.js";
import { scanShard } from "../../src/decontamination/scan.js";
import { cutShards } from "../../src/decontamination/shards.js";
import { InputError } from "../../src/errors.js";
import { check, FORMATS, parquet, wordsOf, zstdFrame } from "../support/contamination.js";
import { folderWith, jsonl } from "../support/files.js";

const DOC = wordsOf("doc", 15);
const TEXTS = [...range(200).map((at) => wordsOf(`t${at}`, 20)), DOC];
const ROWS = FORMATS["c.jsonl"](TEXTS);
const cut = (name) => ({ [name]: Buffer.from(FORMATS[name](TEXTS)).subarray(0, -5) });

test.each([
  ["with a byte-order mark, CRLF and blank lines", "c.ndjson", `\ufeff${ROWS.replaceAll("\n", "\r\n\r\n")}`, 401],
  ["with no last newline", "C.JSONL", ROWS.trim(), 201],
  ["of joined gzip members", "c.jsonl.gz", Buffer.concat([gzipSync(ROWS.slice(0, 99)), gzipSync(ROWS.slice(99))]), 201],
  [
    "of joined zstd frames",
    "c.jsonl.zstd",
    Buffer.concat([zstdFrame(ROWS.slice(0, 99)), zstdFrame(ROWS.slice(99))]),
    201,
  ],
  ["of wrapped text", "c.txt.gz", gzipSync(`intro\n\n${DOC.replaceAll(" ", "\r\n")}`), 3],
  ["with a very long row", "c.jsonl", jsonl([{ text: "é ".repeat(500_000) + DOC }]), 1],
  ["of Parquet with another column", "c.parquet", parquet({ n: TEXTS.map((_, at) => at), body: TEXTS }), 201],
])("a corpus %s is read", async (_, name, content, line) => {
  const { flagged_docs } = await check([DOC], { [name]: content }, { shardBytes: 1000 });
  expect(flagged_docs).toMatchObject([{ line, share: 1 }]);
});

test("sources are files, folders and patterns, and each file is read once", async () => {
  const files = { "a[1]/x.jsonl": ROWS, "a[1]/_SUCCESS": "", "a[1]/.git/HEAD": "x", "b/c/y.txt": "y", "b/z.csv": "z" };
  const { corpus } = await check([DOC], files, { sources: ["a[1]", "a[1]/x.jsonl", "b/**/*.{txt,md}"] });
  expect(corpus).toMatchObject({ files: 2, bytes: ROWS.length + 1, fields: ["text"] });
});

test.each([
  ["is missing", {}, { sources: ["none"] }, /corpus none has no files/],
  ["is an empty folder", {}, {}, /corpus \. has no files/],
  ["has an empty file", { "a.jsonl": ROWS, "c.jsonl": "" }, {}, /c\.jsonl is empty/],
  ["has only blank lines", { "c.txt": "\n \n" }, {}, /c\.txt has no text/],
  ["is an empty archive", { "c.jsonl.gz": gzipSync("") }, {}, /c\.jsonl\.gz has no text/],
  ["has only null texts", { "c.jsonl": jsonl([{ text: null }]) }, {}, /c\.jsonl has no text/],
  ["has a file of another kind", { "a.jsonl": ROWS, "c.arrow": "x" }, {}, /c\.arrow is not named/],
  ["is cut-off JSONL", cut("c.jsonl"), {}, /c\.jsonl, line 201: it is not JSON, or is cut off/],
  [
    "is cut off in a later shard",
    cut("c.jsonl"),
    { shardBytes: 1000 },
    /c\.jsonl, the line at byte \d+: it is not JSON/,
  ],
  ["is cut-off gzip", cut("c.json.gz"), {}, /c\.json\.gz is cut off or damaged/],
  ["is cut-off zstd", cut("c.jsonl.zst"), {}, /c\.jsonl\.zst is cut off or damaged/],
  ["is cut-off Parquet", cut("c.parquet"), {}, /c\.parquet is cut off or damaged/],
  ["is not what its name says", { "c.jsonl": gzipSync(ROWS) }, {}, /c\.jsonl, line 1: it is not UTF-8/],
  ["is in another encoding", { "c.txt": Buffer.from("a\ncafé", "latin1") }, {}, /c\.txt, line 2: it is not UTF-8/],
  ["is a JSON array", { "c.json": JSON.stringify([{ text: DOC }]) }, {}, /line 1: it is not a JSON object/],
  ["is an LFS pointer", { "c.txt": "version https://git-lfs.github.com/spec/v1\n" }, {}, /git lfs pull/],
  ["lacks the field", { "c.jsonl": ROWS }, { fields: ["txet"] }, /line 1: there is no field "txet"; .*"text"/],
  ["lacks one of the fields", { "c.jsonl": ROWS }, { fields: ["text", "more"] }, /No row .* has a field "more"/],
  ["lacks the column", { "c.parquet": FORMATS["c.parquet"](TEXTS) }, { fields: ["body"] }, /no field "body"/],
  ["has only labels in the field", { "c.jsonl": ROWS }, { fields: ["id"] }, /no row with 8 words in "id"/],
  ["has several texts", { "c.jsonl": jsonl([{ q: DOC, a: DOC }]) }, {}, /any of "q", "a"; name it/],
])("a corpus that %s fails by name", async (_, files, options, message) => {
  const error = await check([DOC], files, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain("docw");
});

test("a broken link and a file that changes after it was listed are errors", async () => {
  const cwd = folderWith({ "c.jsonl": ROWS });
  const list = () => listCorpus({ sources: ["."], cwd }, {});
  const [shard] = cutShards(await list());
  appendFileSync(join(cwd, "c.jsonl"), ROWS);
  await expect(scanShard({ shard, phrases: indexPhrases([], 13), fields: [] })).rejects.toThrow("has changed since");
  symlinkSync(join(cwd, "gone"), join(cwd, "link.jsonl"));
  await expect(list()).rejects.toThrow(/link\.jsonl/);
});

test("large files are split, and small ones share a shard", () => {
  const file = (size, compression = null) => ({ size, compression, format: "jsonl" });
  const shards = cutShards([file(250), file(30), file(30), file(50), file(900, "gzip")], 100);
  expect(shards.map((shard) => shard.map(({ start, end }) => [start, end]).join(" "))).toEqual([
    "0,83",
    "83,167",
    "167,250",
    "0,30 0,30",
    "0,50",
    "0,900",
  ]);
});
