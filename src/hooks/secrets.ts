/** Keeps passwords out of what a hook is given. */
import { isDistinctive, maskSecretsIn } from '../support/secret.js';

const PASSWORD_IN_URL = /:\/\/[^\s/:]*:\S*@/;

export function withoutSecrets(
  env: NodeJS.ProcessEnv,
  secrets: readonly string[],
): NodeJS.ProcessEnv {
  const distinctive = secrets.filter(isDistinctive);
  const isSecret = (name: string, value: string): boolean =>
    secrets.includes(value.trim()) ||
    maskSecretsIn(value, distinctive) !== value ||
    PASSWORD_IN_URL.test(value) ||
    // A proxy's URL needs no scheme, and its user name may be a token.
    (/proxy$/i.test(name) && value.includes('@'));
  return Object.fromEntries(
    Object.entries(env).filter(([name, value = '']) => !isSecret(name, value)),
  );
}
