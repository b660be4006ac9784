import type { Problem } from '../support/errors.js';
import type { ServiceVerdict } from './types.js';

export function serviceProblem(services: readonly ServiceVerdict[]): Problem | null {
  const service = services.find(({ state }) => state !== 'current');
  if (!service) return null;
  const { name, state, differences } = service;
  const detail = service.detail === undefined ? '' : ` (${service.detail})`;
  const variables = differences.map(({ variable }) => variable).join(', ');
  const blamed = new Set(differences.flatMap(({ overriddenBy }) => overriddenBy ?? []));
  const code = `service-${state}`;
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
        hint: 'Let administrators read its memory (security software may forbid it), or list the other services under services in the inventory.',
      };
    case 'overridden':
      return {
        code,
        message: `${name} takes ${variables} from ${[...blamed].join(' and ')}, which no restart changes`,
        hint: 'Edit that registry value. For proxy variables, serviceOverrides: align does it for you.',
      };
    default:
      return {
        code,
        message: `${name} holds other values of ${variables} than the registry`,
        hint: 'Look for a launcher script that sets them for the service.',
      };
  }
}
