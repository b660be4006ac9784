import type { Inventory } from '../inventory/types.js';
import type { ObserveRequest } from '../windows/types.js';

export function observeRequest({ services, antrea }: Inventory): ObserveRequest {
  const { script, arguments: parameters } = antrea;
  return { services, antrea: antrea.cleanup === 'off' ? null : { script, arguments: parameters } };
}
