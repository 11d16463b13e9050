import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import { tableOf } from "../../src/datasets/table.js";
import { listCorpus } from "../../src/decontamination/corpus.js";
import { indexPhrases } from "../../src/decontamination/phrases.js";
import { findingsKey, planScan } from "../../src/decontamination/plan.js";
import { queryMaker } from "../../src/decontamination/queries.js";
import { reportOn } from "../../src/decontamination/report.js";
import { scanShard } from "../../src/decontamination/scan.js";
import { cutShards } from "../../src/decontamination/shards.js";
import { FolderStore } from "../../src/store/folder.js";
import { Objects } from "../../src/store/objects.js";
import { createTask } from "../../src/tasks/task.js";
import { folderWith, jsonl } from "./files.js";

/** `count` words that no other `tag` has. */
export const wordsOf = (tag, count) => Array.from({ length: count }, (_, at) => `${tag}w${at}`).join(" ");

/** A Zstandard frame of blocks that are stored as they are, which takes no compressor. */
export function zstdFrame(text) {
  const bytes = Buffer.from(text);
  const parts = [Buffer.from("28b52ffd0058", "hex")];
  for (let at = 0; at < bytes.length; at += 1 << 16) {
    const block = bytes.subarray(at, at + (1 << 16));
    const header = Buffer.alloc(3);
    header.writeUIntLE((block.length << 3) | Number(at + block.length === bytes.length), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}

function zstd(text) {
  try {
    return execFileSync("zstd", ["-c"], { input: text, maxBuffer: 1 << 28 });
  } catch {
    return zstdFrame(text);
  }
}

export const parquet = (columns, rowGroupSize = 50) =>
  Buffer.from(
    parquetWriteBuffer({ columnData: Object.entries(columns).map(([name, data]) => ({ name, data })), rowGroupSize }),
  );

const rows = (texts) => jsonl(texts.map((text, id) => ({ id: `row-${id}`, text })));

/** By file name: a corpus of these texts, one on each line. */
export const FORMATS = {
  "c.jsonl": rows,
  "c.json.gz": (texts) => gzipSync(rows(texts)),
  "c.jsonl.zst": (texts) => zstd(rows(texts)),
  "c.parquet": (texts) => parquet({ url: texts.map(() => "u"), text: texts }),
  "c.txt": (texts) => texts.map((text) => text.replaceAll("\n", " ")).join("\n"),
};

/** Checks `docs` against a folder of `files`, in this thread. */
export async function check(docs, files, { keys, shardBytes, sources = ["."], fields = [], ngram = 13 } = {}) {
  const cwd = folderWith(files);
  const raw = { task: "t", dataset_path: "json", test_split: "test", doc_to_text: "q", doc_to_target: "a", ...keys };
  const split = tableOf(docs.map((doc) => (typeof doc === "string" ? { q: doc } : doc)));
  const queryOf = queryMaker(createTask(raw, "t.yaml", { cwd }), split, () => undefined);
  const open = async () => ({ docs: split.docs.map((doc, id) => ({ id, doc })), queryOf });
  const spec = { sources, cwd, fields, ngram };
  const listed = await listCorpus(spec, { note: () => undefined, signal: new AbortController().signal });
  const objects = new Objects(new FolderStore(folderWith()));
  const planned = await planScan([{ name: "t", open }], { ...spec, files: listed }, objects, null);
  const plan = { ...planned, shards: cutShards(listed, shardBytes) };
  const phrases = indexPhrases(await objects.allRows(plan.queries), ngram);
  for (const shard of plan.shards)
    await objects.putNamed(findingsKey(plan.folder, shard), await scanShard({ shard, phrases, fields }));
  const { tasks, corpus } = await reportOn(plan, spec, objects);
  return { ...tasks.t, corpus, ids: tasks.t.flagged_docs.map(({ doc_id }) => doc_id) };
}
