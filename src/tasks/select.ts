import { resolve } from "node:path";
import picomatch from "picomatch";
import { listOf } from "../collections.js";
import { blaming, InputError, suggest, validate } from "../errors.js";
import { isFile } from "../files.js";
import type { Catalogue } from "./catalogue.js";
import { type GroupAggregate, groupSchema } from "./config.js";
import { hookLoader, isBuiltIn } from "./hooks.js";
import { createTask, type Task, type TaskOverrides } from "./task.js";
import type { RawConfig } from "./task-file.js";

export interface Group {
  name: string;
  alias: string;
  version: string;
  /** Its tasks and groups. */
  members: string[];
  aggregates: GroupAggregate[];
}

/** Tasks and groups as plain data, which needs no task file any more. */
export interface Choice {
  tasks: { config: RawConfig; file: string }[];
  /** Each group comes after the groups inside it. */
  groups: Group[];
}

export interface Selection extends Pick<Choice, "groups"> {
  tasks: Task[];
  /** The paths of the user's own modules that the tasks name. */
  hooks: string[];
}

/** Finds the tasks and groups that `wanted` asks for, by name, tag, wildcard or file. */
export function chooseTasks(wanted: readonly string[], catalogue: Catalogue, cwd: string): Choice {
  const { entries, files, faults } = catalogue;
  const chosen = new Map<string, { config: RawConfig; file: string }>();
  const groups: Group[] = [];
  const names = new Set<string>();

  function claim(name: string): string[] {
    if (names.has(name))
      throw new InputError(`${name} is selected twice, by itself or through a group or tag; select it once.`);
    names.add(name);
    return [name];
  }

  /** Each of these returns the names of what it added, not counting what is inside a group. */
  function addNamed(name: string, laidOver: RawConfig): string[] {
    const entry = entries.get(name);
    if (!entry) {
      const fix = faults[0]
        ? `it may be in a file that cannot be read. ${faults[0]}`
        : suggest(name, [...entries.keys()], 'see "lm-assay ls tasks"');
      throw new InputError(`There is no task called "${name}"; ${fix}`);
    }
    if (entry.kind === "tag") return entry.tasks.flatMap((task) => addNamed(task, laidOver));
    return add(files.read(entry.file), entry.file, laidOver);
  }

  function add(config: RawConfig, file: string, laidOver: RawConfig): string[] {
    if (config.class)
      throw new InputError(`Task file ${file} names a Python class, which is not supported; write the task in YAML.`);
    if (config.group) return addGroup(config, file, laidOver);
    chosen.set(String(config.task), { config: { ...config, ...laidOver }, file });
    return claim(String(config.task));
  }

  function addGroup(config: RawConfig, file: string, laidOver: RawConfig): string[] {
    const { group, group_alias, task, aggregate_metric_list, metadata, ...own } = validate(
      groupSchema,
      config,
      `Task file ${file}`,
    );
    const claimed = claim(group);
    const shared = { ...own, ...laidOver };
    const members = listOf<string | RawConfig>(task).flatMap((member) => {
      if (typeof member === "string") return addNamed(member, shared);
      const { task: name, ...keys } = member;
      if (member.group) return add({ ...member, group: `${group}::${member.group}` }, file, shared);
      if (entries.has(String(name))) return addNamed(String(name), { ...shared, ...keys });
      return add({ ...shared, ...files.withIncludes(keys, file), task: `${group}::${name}` }, file, {});
    });
    const aggregates = aggregate_metric_list ?? [];
    groups.push({
      name: group,
      alias: group_alias ?? group,
      version: String(metadata?.version ?? "N/A"),
      members,
      aggregates,
    });
    return claimed;
  }

  for (const item of new Set(wanted)) {
    if (/\.ya?ml$/.test(item)) {
      const file = resolve(cwd, item);
      if (!isFile(file)) throw new InputError(`The task file ${file} does not exist; fix --tasks.`);
      add(files.read(file), file, {});
    } else {
      const matches = /[*?[]/.test(item)
        ? [...entries.keys()].filter((name) => picomatch.isMatch(name, item)).sort()
        : [];
      for (const name of matches.length > 0 ? matches : [item]) addNamed(name, {});
    }
  }

  return { tasks: [...chosen.values()], groups };
}

/** Loads the tasks' hooks and checks the tasks. `locate` tells where a folder of hooks is on this machine. */
export async function loadTasks(
  choice: Choice,
  overrides: TaskOverrides,
  locate = (folder: string): string => folder,
): Promise<Selection> {
  const hooks: string[] = [];
  const loadHooks = hookLoader(locate, (path) => isBuiltIn(path) || hooks.push(path));
  const tasks: Task[] = [];
  for (const { config, file } of choice.tasks) {
    tasks.push(createTask((await blaming(`Task file ${file}`, () => loadHooks(config))) as RawConfig, file, overrides));
  }
  return { tasks, groups: choice.groups, hooks };
}
