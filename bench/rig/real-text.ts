import { glob } from "tinyglobby";
import { readTable } from "../../src/datasets/read.js";
import { visitTexts } from "../../src/decontamination/rows.js";

const SHORTEST = 200;

/** Every different passage in the Parquet files that match `patterns` below the folder `datasets`. */
export async function passagesIn(datasets: string, patterns: string[]): Promise<string[]> {
  const passages = new Set<string>();
  for (const path of (await glob(patterns, { cwd: datasets, absolute: true })).sort()) {
    const { docs } = await readTable([{ path, format: "parquet" }]);
    visitTexts(docs, (text) => text.length >= SHORTEST && passages.add(text));
  }
  return [...passages];
}
