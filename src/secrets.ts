const SECRET_NAME = /(^|_)(TOKEN|SECRET|PASSWORD|KEY|AUTHORIZATION)(_|$)/i;
/** Shorter values are flags and counts. */
const SHORTEST_SECRET = 8;

/** Hides the values of environment variables that are named like secrets. A hook's error may quote one. */
export function withoutSecrets(text: string): string {
  return Object.entries(process.env)
    .filter(([name, value = ""]) => SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET)
    .reduce((hidden, [name, value]) => hidden.replaceAll(value!, () => `$${name}`), text);
}
