import { checkDevice } from "../../src/models/onnx/device-check.js";
import { openNetwork } from "../../src/models/onnx/onnx-model.js";
import { ARCHITECTURES, checkpoint, expectAgreement, fetchTiny } from "../support/checkpoints.js";
import { describeVulkan } from "../support/vulkan.js";

describeVulkan("on WebGPU", () => {
  test.each([...ARCHITECTURES, "pickle-old", "exported"])("%s matches transformers", async (name) => {
    const model = await fetchTiny(checkpoint(name), { device: "webgpu" });
    expect(model.placement).toMatchObject({ device: "webgpu", precision: "float32" });
    await expectAgreement(model, name);
  });
});

test("a device that is wrong only on long texts, or only as it generates, is refused", async () => {
  const model = await fetchTiny(checkpoint("llama"));
  const [right, other] = await Promise.all(
    [model, await fetchTiny(checkpoint("llama"), { peft: checkpoint("lora-llama") })].map((each) =>
      openNetwork(each, each.placement, {}),
    ),
  );
  const text = Array.from({ length: 300 }, (_, at) => 1 + ((at * at) % 11));
  const check = (score, generate) =>
    checkDevice({ score, generate: (completion) => generate.generate(completion) }, right, text, {
      device: "cuda",
      precision: "float32",
    });
  await check((window) => right.score(window), right);
  await expect(check((window) => (window.ids.length > 256 ? other : right).score(window), right)).rejects.toThrow(
    "scoring is off",
  );
  await expect(check((window) => right.score(window), other)).rejects.toThrow("generating is off");
});
