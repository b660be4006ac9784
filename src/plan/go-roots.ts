import type { HostFacts } from '../windows/types.js';
import { shadowOf } from './layers.js';
import { storedIn } from './settings/variables.js';
import type { Target } from './target.js';
import { sameName } from './values.js';

/** From Go 1.27 on, either one takes the place of Windows' certificate stores. */
const ROOT_VARIABLES = ['SSL_CERT_FILE', 'SSL_CERT_DIR'];

export function goRootWarnings({ variables }: Target, facts: HostFacts): string[] {
  return ROOT_VARIABLES.filter((name) => {
    const managed = variables.find((variable) => sameName(variable.name, name));
    const own = facts.services.some(({ overrides }) => shadowOf(name, overrides)?.value);
    return own || (managed ? managed.stored : storedIn(facts, name))?.value;
  }).map(
    (name) =>
      `${name} is set, so a kubelet or containerd built with Go 1.27 or later ignores Windows' certificate stores, which wproxy fills and tests. Remove the variable, or keep the proxy's CA there too.`,
  );
}
