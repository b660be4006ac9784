import { PROXY_VARIABLES } from '../proxy/types.js';
import type { Problem } from '../support/errors.js';
import type { HostFacts } from '../windows/types.js';
import { valueIn } from './layers.js';
import type { ServiceDifference, ServiceVerdict } from './types.js';
import { isProxyVariable } from './values.js';

export function serviceProblem(services: readonly ServiceVerdict[]): Problem | null {
  const service = services.find(({ state }) => state !== 'current');
  if (!service || service.state === 'current') return null;
  const { name, state, differences } = service;
  const detail = service.detail === undefined ? '' : ` (${service.detail})`;
  const variables = differences.map(({ variable }) => variable).join(', ');
  const blamed = new Set(differences.flatMap(({ overriddenBy }) => overriddenBy ?? []));
  const code = `service-${state}` as const;
  switch (state) {
    case 'not-running':
      return {
        code,
        message: `${name} is not running${detail}`,
        hint: 'Start it, or list the services to check under services in the inventory.',
      };
    case 'unreadable':
      return {
        code,
        message: `The environment of ${name} cannot be read${detail}`,
        hint: 'Let the SSH account read the memory of that process, or set verification: boot in the inventory. That is a weaker proof, which opens no process.',
      };
    case 'overridden':
      return {
        code,
        message: `${name} takes ${variables} from ${[...blamed].join(' and ')}, which no restart changes`,
        hint: overrideRemedy(differences),
      };
    default:
      if (service.verification === 'boot') {
        return {
          code,
          message: `${name} may hold values of ${variables} that differ from the registry${detail}`,
          hint: "Look for a task or policy that writes machine variables, or the service's registry keys, after the boot.",
        };
      }
      return {
        code,
        message: `${name} holds values of ${variables} that differ from the registry`,
        hint: 'Look for a launcher script that sets them for the service.',
      };
  }
}

/** One sentence for each way in which these variables are overridden. */
export function overrideRemedy(differences: readonly ServiceDifference[]): string {
  const remedies = differences
    .filter(({ overriddenBy }) => overriddenBy !== undefined)
    .map(({ variable, through }) => {
      if (through !== undefined) {
        return `Delete ${through} or give it the wanted value, under env if the inventory sets it, and sync again.`;
      }
      return isProxyVariable(variable)
        ? 'Edit that registry value, or set serviceOverrides: align.'
        : `Edit ${variable} in that registry value.`;
    });
  return [...new Set(remedies)].join(' ');
}

export function unverifiedOverrides({ otherServices }: HostFacts): string[] {
  return otherServices.flatMap(({ name, overrides }) =>
    overrides.flatMap(({ entries, registryValue }) => {
      const own = PROXY_VARIABLES.filter((variable) => valueIn(entries, variable) !== null);
      if (own.length === 0) return [];
      return (
        `The service ${name} is not verified, and takes ${own.join(', ')} from ${registryValue}. ` +
        'Edit that registry value, or list the service under services in the inventory.'
      );
    }),
  );
}
