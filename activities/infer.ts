import { cancellationSignal } from "@temporalio/activity";
import { sum } from "../src/collections.js";
import { Crash } from "../src/errors.js";
import type { Response } from "../src/models/model.js";
import { type Pending, segmentFolder } from "../src/run/chunks.js";
import type { Report } from "../src/run/events.js";
import { isolate } from "../src/run/isolate.js";
import type { Plan } from "../src/run/plan.js";
import type { Fault } from "../src/runtime/model-protocol.js";
import type { RunContext } from "../src/runtime/run-context.js";
import type { Key } from "../src/store/objects.js";
import { readSegments, saving, writeSegments } from "../src/store/segments.js";
import { MOST_FAULTS } from "../workflows/protocol.js";
import { type Call, heartbeatDetails } from "./supervise.js";

/** From this many failures on, a chunk is searched for a request that ends the model's process. */
const SUSPECT_AFTER = 2;

const tallies = new WeakMap<Plan, { done: number; underWay: number; total: number; doneIn: number[] }>();

/** Returns a function that tells the command and Temporal how far a chunk is. */
function progressOf(plan: Plan, chunk: number, report: Report): (done: number, underWay?: number) => void {
  const total = (): number => sum(plan.chunks.map(({ size }) => size));
  const tally = tallies.get(plan) ?? { done: 0, underWay: 0, total: total(), doneIn: [] };
  tallies.set(plan, tally);
  const beat = heartbeatDetails();
  return (own, underWay = tally.underWay) => {
    tally.done += own - (tally.doneIn[chunk] ?? 0);
    tally.doneIn[chunk] = own;
    tally.underWay = underWay;
    beat({ done: own, total: plan.chunks[chunk]!.size });
    report({ type: "progress", label: "inference", done: tally.done, underWay, total: tally.total, unit: "requests" });
  };
}

/** Answers those requests of a chunk that an earlier attempt has not. It returns the first of those that failed. */
export async function inferChunk(
  run: RunContext,
  input: Call & { plan: Key<Plan>; chunk: number },
): Promise<{ requests: number; faults: Fault[] }> {
  const { objects, ledger, models } = run;
  const plan = await run.plan(input.plan);
  const chunk = plan.chunks[input.chunk]!;
  const [model, requests, saved, drafts = {}] = await Promise.all([
    run.localModel(plan.model),
    objects.get(chunk.requests),
    readSegments(objects, segmentFolder(chunk)),
    ledger.drafts(chunk).read(),
  ]);
  const settled = new Set(saved.keys());
  const isSettled = ({ id }: Pending): boolean => settled.has(id);
  const unsettled = (): Pending[] => requests.filter((item) => !isSettled(item));
  const show = progressOf(plan, input.chunk, run.report);
  show(settled.size);

  const faults: Fault[] = [];
  function blame({ id, label }: Pending, { message, isInput }: Fault): void {
    settled.add(id);
    faults.push({ message: `Task ${label}: ${message}`, isInput });
  }

  let areDraftsSaved = true;
  async function saveDrafts(): Promise<void> {
    if (areDraftsSaved || settled.size === chunk.size) return;
    areDraftsSaved = true;
    await ledger.drafts(chunk).write(drafts);
  }

  async function answerAll(save: (id: string, response: Response) => void): Promise<void> {
    const ask = (items: Pending[], isAlone = true): Promise<void> =>
      models.run(
        model,
        items.map(({ id, request }) => (drafts[id] ? { ...request, draft: drafts[id] } : request)),
        {
          isAlone,
          signal: cancellationSignal(),
          onUnderWay: (underWay) => show(settled.size, underWay),
          onRefusal: (index, fault) => blame(items[index]!, fault),
          onDraft(index, ids) {
            drafts[items[index]!.id] = ids;
            areDraftsSaved = false;
          },
          onResult(index, response) {
            save(items[index]!.id, response);
            show(settled.add(items[index]!.id).size);
          },
        },
      );
    try {
      if (input.failures < SUSPECT_AFTER) await ask(unsettled(), false);
    } catch (error) {
      if (!(error instanceof Crash && error.isInput)) throw error;
    }
    await isolate(unsettled(), { ask, isSettled, blame });
  }

  await saving(saveDrafts, () => writeSegments(objects, segmentFolder(chunk), answerAll));
  if (faults.length === 0) await ledger.markDone(chunk);
  return { requests: chunk.size, faults: faults.slice(0, MOST_FAULTS) };
}
