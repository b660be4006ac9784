import type { Assessed } from '../../fleet/assess.js';
import { mayHaveExpanded } from '../../plan/services.js';
import { storedIn } from '../../plan/settings/variables.js';
import { sameName } from '../../plan/values.js';
import type { WayOut } from '../../proxy/probe/trials.js';
import type { StoredValue } from '../../windows/types.js';

/** What the host will hold. Null if only Windows can tell, because it expands a value at boot. */
export function proxyVariablesOf({ plan, facts }: Pick<Assessed, 'plan' | 'facts'>): WayOut | null {
  const after = (name: string): StoredValue | null => {
    const target = plan.target.variables.find((variable) => sameName(variable.name, name));
    const stored = target ? target.stored : storedIn(facts, name);
    return stored?.value === '' ? null : stored;
  };
  const [http, https, noProxy] = [after('HTTP_PROXY'), after('HTTPS_PROXY'), after('NO_PROXY')];
  if ([http, https, noProxy].some(mayHaveExpanded)) {
    return null;
  }
  return {
    HTTP_PROXY: http?.value ?? null,
    HTTPS_PROXY: https?.value ?? null,
    NO_PROXY: noProxy?.value ?? null,
    GODEBUG: after('GODEBUG')?.value ?? null,
  };
}
