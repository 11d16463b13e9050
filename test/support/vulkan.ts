/** `describe`, for tests of WebGPU. */
export const describeVulkan = process.env.TEST_LAVAPIPE
  ? describe
  : (name, tests) => describe.skip(`${name} (needs micromamba, for Mesa's lavapipe)`, tests);
