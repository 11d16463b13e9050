import { readFileSync } from "node:fs";
import { loadOnnxModel } from "../../src/models/onnx/onnx-model.js";
import { ARCHITECTURES, changed, checkpoint, expectAgreement, fetchTiny } from "../support/checkpoints.js";

const read = (path) => readFileSync(checkpoint(path));
const withJson = (name, file, changes) =>
  changed(name, { [file]: JSON.stringify({ ...JSON.parse(read(`${name}/${file}`)), ...changes }) });

describe.each(ARCHITECTURES)("%s", (name) => {
  test("matches transformers", async () => expectAgreement(await fetchTiny(checkpoint(name)), name));

  test("does so with its config as transformers 4 writes it, and its weights left narrow", async () => {
    const folder = changed(name, { "config.json": read(`${name}/config.v4.json`) });
    await expectAgreement(await fetchTiny(folder), name, { isNarrow: true });
  });
});

test.each(["pickle", "pickle-old", "exported"])("the checkpoint %s matches transformers", async (name) => {
  await expectAgreement(await fetchTiny(checkpoint(name)), name);
});

test.each(["llama", "phi3"])("%s with an adapter matches the merged model, and has another identity", async (name) => {
  const adapted = await fetchTiny(checkpoint(name), { peft: checkpoint(`lora-${name}`) });
  await expectAgreement(adapted, `lora-${name}`);
  const stronger = await fetchTiny(checkpoint(name), {
    peft: withJson(`lora-${name}`, "adapter_config.json", { lora_alpha: 9 }),
  });
  expect(new Set([adapted, stronger, await fetchTiny(checkpoint(name))].map(({ identity }) => identity)).size).toBe(3);
});

test("a subfolder is a checkpoint", async () => {
  await expectAgreement(await fetchTiny(checkpoint("."), { subfolder: "qwen3" }), "qwen3");
});

const adapter = (changes) => ({ peft: withJson("lora-llama", "adapter_config.json", changes) });
const pickled = (bytes) => changed("pickle-old", { "pytorch_model.bin": bytes });

test.each([
  [
    "an adapter for another model",
    checkpoint("llama"),
    { peft: checkpoint("lora-phi3") },
    "qkv_proj.lora_A.weight has no place",
  ],
  ["DoRA", checkpoint("llama"), adapter({ use_dora: true }), "uses use_dora"],
  ["PiSSA", checkpoint("llama"), adapter({ init_lora_weights: "pissa" }), "init_lora_weights=pissa"],
  ["another kind of adapter", checkpoint("llama"), adapter({ peft_type: "IA3" }), "uses IA3"],
  ["an adapter as the model", checkpoint("lora-llama"), {}, "pass it as peft="],
  ["GGUF", changed("lora-llama", { "m.gguf": "" }), {}, "is in GGUF"],
  [
    "attention both ways",
    withJson("gemma3-text", "config.json", { use_bidirectional_attention: true }),
    {},
    "use_bidirectional",
  ],
  ["a pickle that runs code", pickled("cos\nsystem\n(X\x02\0\0\0idtR."), {}, "asks to run os.system"],
  ["a cut-off pickle", pickled(read("pickle-old/pytorch_model.bin").subarray(0, -1)), {}, "is cut off"],
  ["a cut-off archive", pickled(read("pickle/pytorch_model-0.bin").subarray(0, -30)), {}, "not a whole file"],
  ["a damaged export", changed("exported", { "model.onnx": "x" }), {}, "model.onnx cannot be loaded"],
  ["no tokenizer", checkpoint("llama"), { tokenizer: undefined }, "tokenizer="],
])("%s is refused by name", async (_, folder, options, message) => {
  await expect(fetchTiny(folder, options).then(loadOnnxModel)).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringContaining(message),
  });
});

test("a text past the length at which Phi-3 rescales its positions is refused, and spares the others", async () => {
  const model = await loadOnnxModel(await fetchTiny(checkpoint("phi3-longrope")));
  await expect(model.rolling({ text: "a".repeat(65) })).rejects.toThrow("pass max_length=64");
  expect((await model.rolling({ text: "a".repeat(64) })).tokens).toBe(64);
});
