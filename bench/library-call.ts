/** Calls `evaluate()` with the options in its argument, and prints when each phase began, in seconds. */
import { evaluate } from "../src/index.js";

const phases: Record<string, number> = {};
function mark(name: string): void {
  phases[name.match(/^\w+/)![0]] ??= performance.now() / 1000;
}
await evaluate({ ...JSON.parse(process.argv[2]!), onProgress: (event) => event.type === "phase" && mark(event.name) });
mark("Returned");
console.log(JSON.stringify(phases));
