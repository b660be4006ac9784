import { callFleet } from '../fleet/client.js';
import type { Fleet } from '../fleet/types.js';
import type { Credentials } from './tinyproxy.js';

/** What only the lab can do. */
export interface LabExtras {
  /** Kills the API server, starts it again after `downMs`, and returns once it is ready. */
  restartApiServer(downMs?: number): Promise<void>;
  /** Starts a further proxy, which lasts until the next reset. Its URL holds no credentials. */
  startProxy(demands: Credentials): Promise<string>;
}

export function labExtras({ dir }: Fleet): LabExtras {
  return {
    restartApiServer: (downMs = 0) => callFleet(dir, 'restartApiServer', downMs),
    startProxy: (demands) => callFleet<string>(dir, 'startProxy', demands),
  };
}
