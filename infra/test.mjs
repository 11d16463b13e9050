// Runs the tests and closes with their count. `--full` adds the slow ones; other arguments go to Jest.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { lavapipe } from "./lavapipe.mjs";
import { ROOT } from "./stamps.mjs";

const args = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "lm-assay-test-"));
const report = join(scratch, "report.json");
const jest = [
  join(ROOT, "node_modules/jest/bin/jest.js"),
  "--config",
  "test/jest.config.js",
  "--json",
  "--outputFile",
  report,
];
const { status } = spawnSync(
  process.execPath,
  [
    "--experimental-vm-modules",
    "--disable-warning=ExperimentalWarning",
    ...jest,
    ...args.filter((arg) => arg !== "--full"),
  ],
  {
    cwd: ROOT,
    stdio: "inherit",
    env: { ...process.env, ...lavapipe(), TEST_SCRATCH: scratch, TEST_FULL: args.includes("--full") ? "1" : "" },
  },
);

if (!existsSync(join(ROOT, "../shared/golden")))
  console.log("../shared is missing, so the tests on its data and goldens were skipped.");
if (existsSync(report)) {
  const { numPassedTests, numFailedTests, numRuntimeErrorTestSuites, numPendingTests } = JSON.parse(
    readFileSync(report, "utf8"),
  );
  const skipped = numPendingTests > 0 ? `, ${numPendingTests} skipped` : "";
  console.log(`${numPassedTests} passed, ${numFailedTests + numRuntimeErrorTestSuites} failed${skipped}`);
}
rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
process.exit(status ?? 1);
