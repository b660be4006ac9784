import type { Inventory, RolloutSettings } from '../../src/inventory/types.js';
import { combineDesired } from '../../src/plan/desired.js';
import type { Certificate } from '../../src/proxy/types.js';
import { PROXY_CA, SECOND_CA } from '../harness/support/certificates.js';

export const PASSWORD = 'Planted7Heron';

export function desiredFor(proxyHost: string | null, certificates: Certificate[] = []) {
  const url = proxyHost && `http://svc:${PASSWORD}@${proxyHost}:3128`;
  const variables = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: url && '.cluster.example' };
  return combineDesired(
    { env: [], serviceOverrides: 'report' },
    { variables, certificates, checkUrls: [], warnings: [] },
  );
}

// Shared, because a revision is slow to compute on purpose.
export const GOOD = desiredFor('good.example');
export const NEWER = desiredFor('newer.example');
/** Keeps a Node from turning Ready. */
export const BAD = desiredFor('bad.example');
export const NO_PROXY_AT_ALL = desiredFor(null);
/** These differ from GOOD, and from each other, only in their certificate. */
export const WITH_CA = desiredFor('good.example', [PROXY_CA]);
export const WITH_OTHER_CA = desiredFor('good.example', [SECOND_CA]);

export const LOCK_MS = 30_000;

export function inventoryWith(rollout: Partial<RolloutSettings> = {}): Inventory {
  return {
    path: 'inventory.yaml',
    cluster: { lockNamespace: 'kube-system', windowsOperator: 'defer' },
    proxy: {
      source: { value: 'static', where: 'inventory.yaml:1' },
      extraNoProxy: [],
      checkUrls: [],
      allowProxiedApiServer: false,
    },
    env: [],
    services: null,
    serviceOverrides: 'report',
    verification: 'process',
    antrea: { cleanup: 'auto', script: 'C:\\k\\antrea\\Clean-AntreaNetwork.ps1', arguments: null },
    rollout: {
      drainTimeoutMs: 60_000,
      rebootTimeoutMs: 600_000,
      settleMs: 2000,
      lockDurationMs: LOCK_MS,
      minAvailable: { count: 1 },
      maxUnavailable: { count: 1 },
      canary: 1,
      window: null,
      deleteEmptyDirData: false,
      evictUnmanagedPods: false,
      restartOnCaChange: true,
      ...rollout,
    },
    warnings: [],
  };
}
