import { randomBytes } from "node:crypto";
import { basename } from "node:path";
import type { Job } from "../job/job.js";
import { modelName } from "../run/model-spec.js";
import type { RunSpec } from "../run/spec.js";
import type { Key } from "../store/objects.js";

const slug = (text: string): string => text.replace(/[^\w.+-]+/g, "-").slice(0, 60);

/** The same for every command with the same job, which is how a repeat finds the run that it goes on from. */
export function workflowIdOf(spec: RunSpec, job: Key<Job>): string {
  const tasks = spec.tasks.map((task) => basename(task)).join("+");
  return `${slug(basename(modelName(spec)))}_${slug(tasks)}_${basename(job).slice(0, 16)}`;
}

/** Sorts by time, as in 20270102-130853-1b2c3d4e. The third part begins with the millisecond. */
export function newRunId(): string {
  const now = new Date();
  const time = now.toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${time}-${now.getMilliseconds().toString(16).padStart(3, "0")}${randomBytes(3).toString("hex").slice(1)}`;
}
