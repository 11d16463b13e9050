import { cancellationSignal } from "@temporalio/activity";
import { hashJson } from "../src/hash.js";
import { isScorable, type TextPair } from "../src/metrics/definitions.js";
import type { Scores } from "../src/metrics/metric-list.js";
import type { MetricModel } from "../src/metrics/neural/metric-model.js";
import type { Response } from "../src/models/model.js";
import { type Answer, answerQuestions } from "../src/run/answers.js";
import type { Plan } from "../src/run/plan.js";
import { scorersOf, scoreSamples } from "../src/run/scoring.js";
import type { Key, Pages } from "../src/store/objects.js";
import { readSegments, writeSegments } from "../src/store/segments.js";
import type { Services, TaskRef } from "./services.js";
import { heartbeatDetails } from "./supervise.js";

export interface ScoreInput extends TaskRef {
  answers: Key<Pages<Answer>>;
  /** Its place among the task's scorers. */
  scorer: number;
}

export interface ScoreActivities {
  /** Joins a task's documents with their responses, and filters these. */
  collectAnswers(input: TaskRef & { plan: Key<Plan> }): Promise<Key<Pages<Answer>>>;
  scoreMetric(input: ScoreInput): Promise<Key<Pages<Scores>>>;
  scoreNeuralMetric(input: ScoreInput & { model: Key<MetricModel> }): Promise<Key<Pages<Scores>>>;
}

const PAIRS_AT_ONCE = 1000;

export function scoreActivities({ objects, models, load, report }: Services): ScoreActivities {
  async function score(input: ScoreInput): Promise<AsyncIterable<Scores>> {
    const task = (await load(input.spec)).tasks[input.task]!;
    return scoreSamples(task, scorersOf(task)[input.scorer]!, objects.rows(input.answers));
  }

  return {
    async collectAnswers(input) {
      report({ type: "phase", name: "Scoring" });
      const task = (await load(input.spec)).tasks[input.task]!;
      const { questions, responses } = (await objects.get(input.plan)).tasks[input.task]!;
      const stored = await readSegments<Response>(objects, responses);
      const isWhole = task.pipelines.some(({ needsAll }) => needsAll);
      async function* answers(): AsyncIterable<Answer> {
        for await (const page of isWhole ? [objects.allRows(questions)] : objects.pages(questions))
          yield* await answerQuestions(task, page, stored);
      }
      return objects.putRows(answers());
    },

    scoreMetric: async (input) => objects.putRows(await score(input)),

    async scoreNeuralMetric(input) {
      const model = await objects.get(input.model);
      const { name } = (await load(input.spec)).tasks[input.task]!;
      const folder = `scores/${model.identity}/${hashJson(name)}`;
      const scores = await readSegments<number>(objects, folder);
      async function* pairs(): AsyncIterable<[id: string | undefined, pair: TextPair]> {
        for await (const picked of await score(input)) {
          const pair = picked[model.metric] as TextPair;
          yield [isScorable(pair) ? hashJson(pair) : undefined, pair];
        }
      }
      const ids: (string | undefined)[] = [];
      for await (const [id] of pairs()) ids.push(id);
      const unsent = new Set(ids.filter((id) => id && !scores.has(id)));
      const total = unsent.size;

      const beat = heartbeatDetails();
      let done = 0;
      function advance(count: number): void {
        done += count;
        beat({ done, total });
        report({ type: "progress", label: `${name} ${model.metric}`, done, total, unit: "samples" });
      }
      if (total > 0) advance(0);
      await writeSegments<number>(objects, folder, async (save) => {
        const batch = new Map<string, TextPair>();
        for await (const [id, pair] of pairs()) {
          if (!unsent.delete(id)) continue;
          if (batch.set(id!, pair).size < PAIRS_AT_ONCE && unsent.size > 0) continue;
          const sent = [...batch.keys()];
          await models.run(model, [...batch.values()], {
            signal: cancellationSignal(),
            onResult(index, value) {
              save(sent[index]!, value);
              scores.set(sent[index]!, value);
              advance(1);
            },
          });
          batch.clear();
        }
      });
      return objects.putRows(ids.map((id) => ({ [model.metric]: id ? scores.get(id)! : Number.NaN })));
    },
  };
}
