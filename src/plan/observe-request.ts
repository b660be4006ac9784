import type { Inventory } from '../inventory/types.js';
import type { ObserveRequest } from '../windows/types.js';

export function observeRequest({ services, verification, antrea }: Inventory): ObserveRequest {
  const { script, arguments: parameters } = antrea;
  return {
    services,
    verification,
    antrea: antrea.cleanup === 'off' ? null : { script, arguments: parameters },
  };
}
