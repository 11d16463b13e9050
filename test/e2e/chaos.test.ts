import { join } from "node:path";
import { launch, succeeded } from "../support/command.js";
import { ROOT } from "../support/files.js";

test("runs that meet every kind of fault end with a clean run's files", async () => {
  const args = [join(ROOT, "dist/bench/main.js"), "faults", "--faults", "1", "--outage", "2"];
  const { stdout } = await succeeded(launch(process.execPath, args).ended);
  expect(stdout.match(/^\| (cluster|embedded): /gm).length).toBeGreaterThanOrEqual(16);
  expect(stdout).toMatch(/All \d+ runs ended with a clean run's files/);
}, 600_000);
