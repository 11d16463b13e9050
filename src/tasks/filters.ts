import { z } from "zod";
import { argmax, tally } from "../collections.js";
import type { Doc } from "../datasets/table.js";
import { InputError, lookUp, validate } from "../errors.js";
import { regex } from "../python/regex.js";
import { strip } from "../python/text.js";
import { str } from "../python/values.js";
import { hook, type TaskConfig } from "./config.js";

/** Maps what each request has so far (at first, its list of responses) to what it has next. */
type Filter = (responses: unknown[], docs: Doc[]) => unknown[] | Promise<unknown[]>;

export interface Pipeline {
  name: string;
  /** Whether it must be given all of a task's requests at once. */
  needsAll: boolean;
  apply(responses: unknown[], docs: Doc[]): Promise<unknown[]>;
}

type FilterFactory = (options: unknown, where: string) => Filter;

function filter<Shape extends z.ZodRawShape>(
  shape: Shape,
  make: (options: z.output<z.ZodObject<Shape>>) => Filter,
): FilterFactory {
  return (options, where) => make(validate(z.strictObject(shape), options, where) as z.output<z.ZodObject<Shape>>);
}

function onLists(map: (list: unknown[]) => unknown): Filter {
  return (responses) =>
    responses.map((list) => {
      if (!Array.isArray(list)) throw new InputError("a filter follows take_first; make take_first the last.");
      return map(list);
    });
}

const onTexts = (map: (text: string) => unknown): Filter => onLists((list) => list.map((item) => map(str(item ?? ""))));

function majority(list: unknown[]): unknown[] {
  const counts = tally(list);
  return [[...counts.keys()][argmax([...counts.values()])]];
}

const FILTERS: Record<string, FilterFactory> = {
  take_first: filter({}, () => onLists((list) => list[0])),
  take_first_k: filter({ k: z.int().positive() }, ({ k }) =>
    onLists((list) => {
      if (list.length < k) throw new InputError(`take_first_k needs ${k} responses; raise repeats.`);
      return list.slice(0, k);
    }),
  ),
  majority_vote: filter({}, () => onLists(majority)),
  lowercase: filter({}, () => onTexts((text) => text.toLowerCase())),
  uppercase: filter({}, () => onTexts((text) => text.toUpperCase())),
  remove_whitespace: filter({}, () => onTexts((text) => strip(text))),
  map: filter(
    { mapping_dict: z.record(z.string(), z.unknown()).default({}), default_value: z.unknown().default(null) },
    ({ mapping_dict, default_value }) =>
      onTexts((text) => (Object.hasOwn(mapping_dict, text) ? mapping_dict[text] : default_value)),
  ),
  regex: filter(
    {
      regex_pattern: z.string().default("#### (\\-?[0-9\\.\\,]+)"),
      group_select: z.int().default(0),
      fallback: z.string().default("[invalid]"),
    },
    ({ regex_pattern, group_select, fallback }) => {
      const pattern = regex(regex_pattern);
      return onTexts((text) => {
        const match = [...text.matchAll(pattern)].at(group_select);
        const found = match && (match.length > 2 ? match.slice(1).find(Boolean) : (match.at(-1) ?? ""));
        return found === undefined ? fallback : strip(found);
      });
    },
  ),
  custom: filter({ filter_fn: hook }, ({ filter_fn }) => async (responses, docs) => {
    const filtered = await filter_fn.call(structuredClone(responses), docs);
    if (Array.isArray(filtered) && filtered.length === responses.length) return filtered;
    throw new InputError(`the hook ${filter_fn.name} drops or adds requests; return one item for each.`);
  }),
};

export function compilePipelines({ filter_list }: TaskConfig): Pipeline[] {
  const list = filter_list ?? [{ name: "none", filter: [{ function: "take_first" }] }];
  if (new Set(list.map(({ name }) => name)).size < list.length)
    throw new InputError("filter_list has a name twice; rename one.");
  return list.map(({ name, filter: steps }) => {
    const filters = steps.map(({ function: kind, ...options }) =>
      lookUp(FILTERS, kind, "filter")(options, `filter ${kind}`),
    );
    return {
      name,
      needsAll: steps.some((step) => step.function === "custom"),
      async apply(responses, docs) {
        let current = responses;
        for (const step of filters) current = await step(current, docs);
        return current;
      },
    };
  });
}
