import { processes } from "../../bench/rig/processes.js";
import { ModelHost } from "../../src/runtime/model-host.js";
import { checkpoint, fetchTiny } from "../support/checkpoints.js";
import { until } from "../support/command.js";

test("a model's process that is killed as for lack of memory comes back with smaller steps, and the same scores", async () => {
  const model = await fetchTiny(checkpoint("llama"));
  const host = new ModelHost();
  const child = () => processes().find(({ parent, args }) => parent === process.pid && args.at(-1) === "model")?.pid;
  async function score(letter) {
    const seen = { steps: 0 };
    const onResult = (_, { logprob }) => Object.assign(seen, { logprob });
    const options = { signal: new AbortController().signal, onResult, onUnderWay: () => seen.steps++ };
    await host.run(model, [{ type: "rolling", text: letter.repeat(500) }], options);
    return seen;
  }
  try {
    const first = await score("a");
    process.kill(child(), "SIGKILL");
    await until(() => !child());
    const second = await score("a").catch(() => score("a"));
    expect(second.steps).toBeGreaterThan(3 * first.steps);
    expect(second.logprob).toBeCloseTo(first.logprob, 2);
  } finally {
    host.stop();
  }
});
