import { dirname } from "node:path";
import type { Objects } from "../store/objects.js";
import { readSegments } from "../store/segments.js";
import { segmentFolder } from "./chunks.js";
import type { Ledger } from "./ledger.js";
import type { Plan } from "./plan.js";

/** What is left of the plan that an earlier execution made from the same inputs. Going on from it builds no prompt. */
export async function resumePlan(objects: Objects, ledger: Ledger, inputs: string): Promise<Plan | undefined> {
  const saved = await ledger.plan.read();
  const plan = saved?.inputs === inputs && (await objects.getIfWhole(saved.plan));
  if (!plan) return undefined;
  const chunks = await ledger.undone(plan.chunks);
  const folders = [...new Set(chunks.map(({ responses }) => responses))];
  const begun = new Set((await Promise.all(folders.map((folder) => objects.store.list(folder)))).flat().map(dirname));
  let computed = 0;
  for (const chunk of chunks) {
    const folder = segmentFolder(chunk);
    computed += chunk.size - (begun.has(folder) ? (await readSegments(objects, folder)).size : 0);
  }
  const { total } = plan.requests;
  return { ...plan, chunks, requests: { total, computed, reused: total - computed } };
}
