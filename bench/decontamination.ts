/** Times `lm-assay decontaminate` on real text in each format, and lm-eval's `Janitor` beside it. */
import { execFileSync } from "node:child_process";
import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import { markdownTable } from "markdown-table";
import { range } from "../src/collections.js";
import { emptyFolder, LM_ASSAY, measure } from "./measure.js";
import { passagesIn } from "./rig/real-text.js";

export interface ScanSettings {
  datasets: string;
  /** A Python that has lm-eval. */
  peerPython: string;
}

/** No task that is checked here draws on these. */
const SOURCES = ["bigbio/**/*.parquet", "EleutherAI/wikitext*/**/*.parquet", "openai/gsm8k/**/*.parquet"];
const TASKS = { usual: "arc_easy,arc_challenge,sciq,piqa,lambada_openai", long: "fda" };
/** A compressed file is read by one thread, so those corpora come in several. */
const FILES = 16;
/** The median counts. The first often has to read from the disk. */
const RUNS = 3;

/** Registers a task's documents, then times the search of a corpus. Its arguments are two files. */
const JANITOR = `
import json, sys, time
from lm_eval.decontamination.janitor import Janitor
janitor = Janitor()
for text in json.load(open(sys.argv[1])): janitor.register_contaminant_python(text)
start = time.perf_counter()
for line in open(sys.argv[2]): janitor.clean_python(json.loads(line)["text"])
print(time.perf_counter() - start)`;

export async function* scanTables({ datasets, peerPython }: ScanSettings): AsyncIterable<string> {
  const passages = await passagesIn(datasets, SOURCES);
  const rows = Buffer.from(passages.map((text, id) => `${JSON.stringify({ id, text })}\n`).join(""));
  const plain = Buffer.from(passages.join("\n"));
  const zstd = execFileSync("zstd", ["-c"], { input: rows, maxBuffer: rows.length });

  /** Each writes `copies` of the passages to a file. All but Parquet can simply be joined. */
  const joined = (bytes: Buffer) => (path: string, copies: number) => {
    for (const _ of range(copies)) appendFileSync(path, bytes);
  };
  const writers: Record<string, (path: string, copies: number) => void> = {
    jsonl: joined(rows),
    txt: joined(plain),
    "jsonl.gz": joined(gzipSync(rows)),
    "jsonl.zst": joined(zstd),
    parquet(path, copies) {
      const data = range(copies).flatMap(() => passages);
      const columnData = [{ name: "text", data, encoding: "PLAIN" as const }];
      writeFileSync(path, Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: passages.length })));
    },
  };

  async function time(format: string, gigabytes: number, tasks: string): Promise<(string | number)[]> {
    const folder = emptyFolder();
    const files = ["jsonl", "txt"].includes(format) ? 1 : FILES;
    const copies = Math.round((gigabytes * 1e9) / rows.length / files);
    for (const at of range(files)) writers[format]!(join(folder, `${at}.${format}`), copies);
    execFileSync("sync");
    const megabytes = (files * copies * (format === "txt" ? plain : rows).length) / 1e6;
    const command = [...LM_ASSAY, "decontaminate", "--tasks", tasks, "--decontamination_corpus", folder];
    const env = { LM_ASSAY_HOME: emptyFolder(), LM_ASSAY_DATASETS: datasets };
    const runs = [];
    for (const _ of range(RUNS)) runs.push(await measure([...command, "--fresh"], env));
    const { seconds, ownMegabytes, megabytes: all } = runs.sort((a, b) => a.seconds - b.seconds)[RUNS >> 1]!;
    rmSync(folder, { recursive: true });
    const queries = tasks === TASKS.usual ? "five tasks" : tasks;
    const memory = [ownMegabytes, all].map((peak) => Math.round(peak ?? 0)).join(" / ");
    return [format, queries, Math.round(megabytes), seconds.toFixed(1), Math.round(megabytes / seconds), memory];
  }

  const lines = [await time("jsonl", 0.5, TASKS.usual), await time("jsonl", 5, TASKS.usual)];
  lines.push(await time("jsonl", 5, TASKS.long));
  for (const format of Object.keys(writers).slice(1)) lines.push(await time(format, 2, TASKS.usual));
  const head = ["Format", "Queries", "MB of text", "Seconds", "MB/s", "Peak MB: command / all"];
  yield markdownTable([head, ...lines.map((line) => line.map(String))], { alignDelimiters: false });

  const folder = emptyFolder();
  const [queries, corpus] = [join(folder, "queries.json"), join(folder, "corpus.jsonl")];
  writeFileSync(queries, JSON.stringify(await passagesIn(datasets, ["EleutherAI/lambada*/**/*.parquet"])));
  writers.jsonl!(corpus, 2);
  const { stdout } = await measure([peerPython, "-c", JANITOR, queries, corpus]);
  const rate = (2 * rows.length) / 1e6 / Number(stdout.trim().split("\n").at(-1));
  yield `lm-eval's Janitor: ${rate.toFixed(2)} MB/s. The second row is ${Math.round(Number(lines[1]![4]) / rate)}x that.`;
}
