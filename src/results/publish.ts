import { posix, resolve, sep } from "node:path";
import { dumps } from "../python/values.js";
import type { Key, Objects, Pages } from "../store/objects.js";
import { isS3, openStore } from "../store/open.js";
import type { Store } from "../store/store.js";
import { type SampleRow, sampleLine } from "./samples.js";
import type { Results } from "./types.js";

/** A finished run, as the store keeps it. */
export interface StoredResults {
  results: Results;
  samples: { task: string; rows: Key<Pages<SampleRow>>; floats: string[] }[];
}

export interface Output {
  store: Store;
  /** The name that `--output_path NAME.json` gives the results file. Without one, files go in a folder for the model. */
  stem: string | undefined;
}

export async function openOutput(outputPath: string, cwd: string): Promise<Output> {
  const location = isS3(outputPath) ? outputPath : resolve(cwd, outputPath).replaceAll(sep, "/");
  if (!location.endsWith(".json")) return { store: await openStore(location), stem: undefined };
  return { store: await openStore(posix.dirname(location)), stem: posix.basename(location, ".json") };
}

/** Local time, as in 2027-01-02T13-08-53.123000. */
function timestamp(seconds: number): string {
  const milliseconds = Math.round(seconds * 1000);
  const local = new Date(milliseconds - new Date(milliseconds).getTimezoneOffset() * 60_000);
  return local.toISOString().replaceAll(":", "-").replace("Z", "000");
}

/** Writes lm-eval's files, and returns where the results are. They go last, so whoever finds them finds the samples. */
export async function publish(
  { store, stem }: Output,
  { results, samples }: StoredResults,
  objects: Objects,
): Promise<string> {
  const folder = stem === undefined ? `${results.model_name_sanitized.replace(/^\.+$/, "model")}/` : "";
  const time = timestamp(results.date);
  for (const { task, rows, floats } of samples) {
    async function* lines(): AsyncIterable<string> {
      for await (const page of objects.pages(rows)) yield page.map((row) => sampleLine(row, floats)).join("");
    }
    await store.put(`${folder}samples_${task}_${time}.jsonl`, lines());
  }
  const key = `${folder}${stem ?? "results"}_${time}.json`;
  await store.put(key, `${dumps(results, { indent: 2 })}\n`);
  return store.locate(key);
}
