import { join } from "node:path";
import { describeShared, SHARED } from "../support/files.js";
import { against, goldenArgs } from "../support/goldens.js";
import { describeVulkan } from "../support/vulkan.js";

describeShared("a golden case", () =>
  describeVulkan("on WebGPU", () => {
    test("matches", async () => {
      const golden = join(SHARED, "golden/fda-pythia");
      expect(await against(golden, [...goldenArgs(golden), "--device", "webgpu"])).toBe("match");
    }, 1_200_000);
  }),
);
