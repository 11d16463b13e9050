import { scoreGap } from "../../bench/outputs.js";
import { folderWith } from "../support/files.js";

const output = (score) =>
  folderWith({ "m/results_1.json": `{"results": {"t": {\n"f,none": ${score},\n"f_stderr,none": "${score}"}}}` });

test.each([
  ["0.5", "0.5", 0],
  ["0.25", "0.5", 0.5],
  ["0.5", "0", 1],
  ["null", "NaN", 0],
  ["0.5", "NaN", Infinity],
  ["null", "0.5", Infinity],
])("the bench's gap between our score %s and lm-eval's %s is %s", (ours, theirs, gap) => {
  expect(scoreGap(output(ours), output(theirs))).toBe(gap);
});
