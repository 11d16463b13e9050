import { listOf, sum } from "../collections.js";
import type { Group } from "../tasks/select.js";
import { CLEAN } from "./task-totals.js";
import type { Totals } from "./types.js";

/** The tasks below a group, at any depth. */
export function leavesOf(group: Group, groups: readonly Group[]): string[] {
  return group.members.flatMap((member) => {
    const inner = groups.find(({ name }) => name === member);
    return inner ? leavesOf(inner, groups) : member;
  });
}

function pooledStderr(errors: number[], sizes: number[]): number {
  const squares = sum(errors.map((error, index) => (sizes[index]! - 1) * sizes[index]! * error ** 2));
  return Math.sqrt(squares / (sum(sizes) - sizes.length) / sum(sizes));
}

/** A group's means, each over those of its tasks that have the metric. */
export function totalGroup({ name, alias, aggregates }: Group, leaves: readonly Totals[]): Totals {
  const totals: Totals = { name, alias };
  if (aggregates.length === 0) return totals;
  totals.sample_len = sum(leaves.map(({ sample_len }) => sample_len!));
  const counts: Record<string, number> = {};
  const withClean = aggregates.flatMap((each) => [each, { ...each, metric: each.metric + CLEAN }]);
  for (const { metric, filter_list, weight_by_size } of withClean) {
    const keys = leaves.flatMap((leaf) => Object.keys(leaf)).filter((key) => key.startsWith(`${metric},`));
    const filters = filter_list ? listOf(filter_list) : keys.map((key) => key.slice(metric.length + 1));
    for (const filter of new Set(filters)) {
      const key = `${metric},${filter}` as const;
      const errorKey = `${metric}_stderr,${filter}` as const;
      if (!leaves.some((leaf) => key in leaf)) continue;
      const sizeOf = ({ sample_count, sample_len }: Totals): number => sample_count?.[key] ?? sample_len!;
      // A task with no clean document has no weight by size. In a plain mean it cannot be left out, and makes that NaN.
      const having = leaves.filter((leaf) => key in leaf && (sizeOf(leaf) > 0 || !weight_by_size));
      const sizes = having.map(sizeOf);
      const weights = sizes.map((size) => (weight_by_size ? size : 1));
      const errors = having.map((leaf) => leaf[errorKey]);
      totals[key] = sum(having.map((leaf, index) => (leaf[key] as number) * weights[index]!)) / sum(weights);
      if (errors.length === 0 || !errors.every((error) => typeof error === "number")) totals[errorKey] = "N/A";
      else totals[errorKey] = weight_by_size ? pooledStderr(errors, sizes) : Math.hypot(...errors) / errors.length;
      counts[key] = sum(sizes);
    }
  }
  return { ...totals, sample_count: counts };
}
