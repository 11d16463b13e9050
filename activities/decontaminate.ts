import { availableParallelism } from "node:os";
import { cancellationSignal } from "@temporalio/activity";
import { mapValues, sum } from "../src/collections.js";
import { readTable } from "../src/datasets/read.js";
import { type CheckedTask, findingsKey, planScan, type ScanPlan } from "../src/decontamination/plan.js";
import { bytesIn } from "../src/decontamination/shards.js";
import type { ContaminationCounts, ContaminationReport } from "../src/decontamination/types.js";
import { InputError } from "../src/errors.js";
import { patiently } from "../src/patience.js";
import { countsOf } from "../src/results/contamination.js";
import type { StoredReport } from "../src/results/publish.js";
import type { Plan } from "../src/run/plan.js";
import type { RunContext } from "../src/runtime/run-context.js";
import type { Key } from "../src/store/objects.js";
import { isS3 } from "../src/store/open.js";
import { chooseIds, evaluatedSplit } from "../src/tasks/documents.js";
import { MOST_IN_HEADLINE } from "./finish.js";

export interface PlannedScan {
  scan: Key<ScanPlan>;
  /** What is left to scan. */
  shards: number;
  bytes: number;
  /** Of the machine that planned. */
  cores: number;
}

const pendingBytes = ({ shards, pending }: ScanPlan): number => sum(pending.map((at) => bytesIn(shards[at]!)));

/** Given the plan of an evaluation, it checks that plan's very documents. */
export async function planQueries(run: RunContext, input: { plan?: Key<Plan> }): Promise<PlannedScan> {
  const { job, objects, report } = run;
  const [{ spec, tasks }, files, plan, { queryMaker }] = await Promise.all([
    run.load(),
    objects.get(job.corpus!),
    input.plan && run.plan(input.plan),
    import("../src/decontamination/queries.js"),
  ]);
  const checked = tasks.map(
    (task, at): CheckedTask => ({
      name: task.name,
      async open() {
        const { splits } = await run.dataset(at);
        const split = await evaluatedSplit(task, (name) => readTable(splits[name]!));
        const docs = plan
          ? objects.rows(plan.tasks[at]!.questions)
          : chooseIds(split.docs, { limit: spec.limit, ids: spec.samples?.[task.name] }).map((id) => ({
              id,
              doc: split.docs[id]!,
            }));
        return {
          docs,
          queryOf: queryMaker(task, split, (text) => report({ type: "note", text: `${task.name}: ${text}` })),
        };
      },
    }),
  );
  const scan = await planScan(checked, { ...spec.decontamination!, files }, objects, run.scope);
  const [total, left] = [scan.shards.length, scan.pending.length];
  report({ type: "phase", name: `Decontamination: ${total} shards, ${total - left} reused, ${left} to scan` });
  return { scan: await objects.put(scan), shards: left, bytes: pendingBytes(scan), cores: availableParallelism() };
}

const tallies = new WeakMap<ScanPlan, { done: number; total: number }>();

/** `shard` counts among those that are left to scan. It returns that shard's bytes. */
export async function scanShard(run: RunContext, input: { scan: Key<ScanPlan>; shard: number }): Promise<number> {
  const { job, objects, report } = run;
  const [{ plan, phrases }, { scanOnThread }] = await Promise.all([
    run.scan(input.scan),
    import("../src/decontamination/scan-pool.js"),
  ]);
  const shard = plan.shards[plan.pending[input.shard]!]!;
  const key = findingsKey(plan.folder, shard);
  if (!(await objects.getNamed(key))) {
    const signal = cancellationSignal();
    const findings = await patiently(
      () => scanOnThread({ shard, phrases, fields: job.spec.decontamination!.fields }, signal),
      (error) => error instanceof InputError || !shard.some(({ file }) => isS3(file.path)),
      { signal, onTrouble: () => report({ type: "note", text: "S3 fails to give the corpus; trying again." }) },
    );
    await objects.putNamed(key, findings);
  }
  const tally = tallies.get(plan) ?? { done: 0, total: pendingBytes(plan) };
  tallies.set(plan, tally);
  tally.done += bytesIn(shard);
  report({ type: "progress", label: "decontamination", ...tally, unit: "bytes" });
  return bytesIn(shard);
}

export interface Checked {
  report: Key<StoredReport>;
  /** By task, for the workflow's page. */
  counts: Record<string, ContaminationCounts>;
}

export async function collectFindings(
  { job, record, objects }: RunContext,
  input: { scan: Key<ScanPlan> },
): Promise<Checked> {
  const [plan, { reportOn }] = await Promise.all([objects.get(input.scan), import("../src/decontamination/report.js")]);
  const found = await reportOn(plan, job.spec.decontamination!, objects);
  const contamination: ContaminationReport = { run_id: record.runId, ...found };
  const shown = Object.fromEntries(Object.entries(found.tasks).slice(0, MOST_IN_HEADLINE));
  return {
    report: await objects.put({ contamination, date: record.startedAt / 1000 }),
    counts: mapValues(shown, countsOf),
  };
}
